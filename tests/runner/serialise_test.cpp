// Compares the runner's wire format with that of KX's own C library.
// This program exports no symbols, so the library's calls to its own API stay inside it.
#include <dlfcn.h>

#include <filesystem>

#include "core/order.h"
#include "helpers/interpreter_fixture.h"

namespace {

using kdb::K;

class KxLibrary : public InterpreterTest {
 protected:
  void SetUp() override {
    InterpreterTest::SetUp();
    if (!std::filesystem::exists(KX_LIBRARY)) GTEST_SKIP() << KX_LIBRARY << " is absent";
    library_ = dlopen(KX_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    ASSERT_NE(library_, nullptr) << dlerror();
    ASSERT_NE(dlsym(library_, "b9"), reinterpret_cast<void*>(kdb::b9));
    // With no host and port -1, this only initialises the library.
    reinterpret_cast<int (*)(const char*, int)>(dlsym(library_, "khp"))("", -1);
  }

  template <class Function>
  Function* kx(Function&, const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  // Rebuilds a value in KX's heap from its layout in memory, with no serialisation involved.
  K copy_to_kx(const q::Value& x) const {
    if (x.is(kdb::type::table)) return kx(kdb::xT, "xT")(copy_to_kx(q::column_dictionary(x)));
    if (x.is(kdb::type::dictionary)) return kx(kdb::xD, "xD")(copy_to_kx(x[0]), copy_to_kx(x[1]));
    if (x.is(-kdb::type::guid)) return kx(kdb::ku, "ku")(*x.data<kdb::Guid>());
    K copy = x.is_array() ? kx(kdb::ktn, "ktn")(x.type(), x.size()) : kx(kdb::ka, "ka")(x.type());
    if (!x.is_array()) {
      copy->j = x->j;
    } else if (x.is(kdb::type::list)) {
      for (q::Count i = 0; i < x.size(); ++i) kdb::items<K>(copy)[i] = copy_to_kx(x[i]);
    } else {
      std::memcpy(kdb::items<char>(copy), x.data<char>(), x.size() * q::item_width(x.type()));
    }
    if (x.is_array()) copy->u = x->u;
    return copy;
  }

  // Consumes one of KX's objects. Mode 3 allows every type, and compresses only long messages.
  q::Value kx_bytes(K x) const {
    K bytes = kx(kdb::b9, "b9")(3, x);
    if (!bytes) throw std::runtime_error("KX's b9 failed");
    q::Value copy =
        q::string({kdb::items<char>(bytes), static_cast<size_t>(bytes->n)}, kdb::type::byte);
    for (K object : {x, bytes}) kx(kdb::r0, "r0")(object);
    return copy;
  }

  void expect_agreement(const std::string& code) const {
    SCOPED_TRACE(code);
    const q::Value x = q::evaluate_text(code), ours = q::serialise(x),
                   theirs = kx_bytes(copy_to_kx(x));
    EXPECT_EQ(q::one_line(ours), q::one_line(theirs));
    EXPECT_TRUE(q::matches(q::deserialise(theirs), x));
    K message = copy_to_kx(ours), decoded = kx(kdb::d9, "d9")(message);
    kx(kdb::r0, "r0")(message);
    ASSERT_NE(decoded, nullptr);
    EXPECT_EQ(q::one_line(kx_bytes(decoded)), q::one_line(theirs));
  }

 private:
  void* library_ = nullptr;
};

TEST_F(KxLibrary, AgreesOnEveryItemType) {
  for (const std::string atom :
       {"1b", "first 1?0Ng", "0xa7", "-2h", "70000i", "-5000000000", "1.5e", "-2.25", "\"q\"",
        "`name", "2024.02.29D01:02:03.4", "2024.02m", "1999.12.31", "2001.01.01T06:00", "-1D01",
        "09:30", "09:30:01", "09:30:01.002"}) {
    for (const char* form : {"", "enlist ", "0#", "100#", "first 0#"})
      expect_agreement(form + ("(" + atom + ")"));
  }
}

TEST_F(KxLibrary, AgreesOnContainers) {
  for (const char* code :
       {"()", "(::)", "(1;`a;(\"bc\";(2.5;())))", "`s#1 2 3", "`u#`a`b", "`a`b!(1 2;`c)", "()!()",
        "([]a:1 2;b:(\"x\";\"yz\"))", "0#([]a:1 2)", "([k:`a`b]v:(`x`y!1 2;::))"}) {
    expect_agreement(code);
  }
}

}  // namespace
