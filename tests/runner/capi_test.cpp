// The C API and its rules of ownership. The fixture catches any reference that is not given up.
#include <thread>

#include "core/workspace.h"
#include "helpers/interpreter_fixture.h"

namespace {

using namespace kdb;

class CApi : public InterpreterTest {
 protected:
  // Consumes the result of a call that should have failed.
  static std::string error_of(K result) {
    const q::Value error = q::Value::adopt(ee(result));
    return error.is(type::error) && error->s ? error->s : "(no error)";
  }
};

TEST_F(CApi, MakesAtoms) {
  EXPECT_EQ(
      written(knk(9, kb(2), kg(255), kh(-3), ki(4), kj(5), ke(0.5), kf(2), kc('x'), ks("ab"))),
      "(1b;0xff;-3h;4i;5;0.5e;2f;\"x\";`ab)");
  EXPECT_EQ(written(knk(4, kd(31), kt(1500), kz(1.5), ktj(-type::timespan, 7))),
            "(2000.02.01;00:00:01.500;2000.01.02T12:00:00.000;0D00:00:00.000000007)");
  EXPECT_EQ(written(ka(type::unary)), "::");
  EXPECT_EQ(written(ku({{0xab, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}})),
            "ab000000-0000-0000-0000-000000000001");
  EXPECT_EQ(written(knk(2, kp("ab"), kpn("cdef", 3))), "(\"ab\";\"cde\")");
}

TEST_F(CApi, CountsOwnersLessOne) {
  K x = kj(1);
  EXPECT_EQ(x->r, 0);
  EXPECT_EQ(r1(x), x);
  K list = knk(1, x);
  EXPECT_EQ(x->r, 1);
  r0(list);
  EXPECT_EQ(x->r, 0);
  r0(x);
}

TEST_F(CApi, FreesAListThatWasNeverFilled) {
  K list = ktn(type::list, 3);
  EXPECT_EQ(items<K>(list)[2], nullptr);
  r0(list);
}

TEST_F(CApi, AppendsAndReportsWhereTheListMoved) {
  K longs = ktn(type::int64, 0);
  for (int64_t i = 0; i < 1000; ++i) {
    K moved = ja(&longs, &i);
    ASSERT_EQ(moved, longs);
  }
  EXPECT_EQ(written(k(0, "sum", longs, nullptr)), "499500");

  K names = ktn(type::symbol, 0);
  js(&names, ss("a"));
  jv(&names, names);
  EXPECT_EQ(written(names), "`a`a");

  K list = ktn(type::list, 0), more = knk(1, kp("xy"));
  jk(&list, kj(1));
  jv(&list, more);
  EXPECT_EQ(written(more), ",\"xy\"");
  EXPECT_EQ(written(list), "(1;\"xy\")");
}

TEST_F(CApi, BuildsTables) {
  K table = xT(xD(value_of("`k`v"), value_of("(1 2;3 4)")));
  K keyed = knt(1, table);
  EXPECT_EQ(written(r1(keyed)), "(+(,`k)!,1 2)!+(,`v)!,3 4");
  EXPECT_EQ(written(ktd(keyed)), "+`k`v!(1 2;3 4)");
  EXPECT_EQ(error_of(knt(2, table)), "length");
  r0(table);
  EXPECT_EQ(error_of(xT(xD(value_of("`k`v"), value_of("(1 2;3 4 5)")))), "length");
  EXPECT_EQ(error_of(ktd(kj(1))), "type");
}

TEST_F(CApi, IndexesAndCollapses) {
  K list = knk(2, kj(1), kj(2));
  EXPECT_EQ(written(vi(list, 1)), "2");
  EXPECT_EQ(written(vk(list)), "1 2");
  EXPECT_EQ(written(vk(knk(2, value_of("`a`b!1 2"), value_of("`a`b!3 4")))), "+`a`b!(1 3;2 4)");
}

TEST_F(CApi, InternsSymbolsAndConvertsDates) {
  EXPECT_EQ(ss(std::string("abc").c_str()), sn("abcdef", 3));
  EXPECT_EQ(ymd(2001, 1, 1), 366);
  EXPECT_EQ(dj(-1), 19991231);
}

TEST_F(CApi, EvaluatesAndConsumesArguments) {
  EXPECT_EQ(written(k(0, "1+1", nullptr)), "2");
  EXPECT_EQ(written(k(0, "{x-y}", kj(5), kj(3), nullptr)), "2");
  EXPECT_EQ(written(k(0, "value", kp("til 2"), nullptr)), "0 1");
  EXPECT_EQ(error_of(k(0, "+", kj(1), ks("a"), nullptr)), "type");
  EXPECT_EQ(error_of(k(0, "(", kj(1), nullptr)), "(");
  EXPECT_EQ(error_of(k(7, "1", kj(1), nullptr)), "nyi");
}

TEST_F(CApi, DotBorrowsItsArguments) {
  K function = value_of("{x*y}"), good = value_of("3 4"), bad = value_of("(3;`a)");
  EXPECT_EQ(written(dot(function, good)), "12");
  EXPECT_EQ(dot(function, bad), nullptr);
  EXPECT_EQ(error_of(nullptr), "type");
  EXPECT_EQ(error_of(nullptr), "(no error)");
  for (K x : {function, good, bad}) r0(x);
}

TEST_F(CApi, ReportsSystemErrors) {
  errno = ENOENT;
  EXPECT_EQ(error_of(orr("file")), "file. OS reports: No such file or directory");
}

TEST_F(CApi, SerialisesOnlyInTheModeThatQAllows) {
  K x = kj(1);
  for (const int mode : {0, 1, 2, 3, 5, 6}) EXPECT_EQ(error_of(b9(mode, x)), "domain");
  r0(x);
}

TEST_F(CApi, SerialisesWithoutConsuming) {
  K x = value_of("`a`b!(1;\"cd\")"), bytes = b9(-1, x);
  EXPECT_TRUE(okx(bytes));
  EXPECT_EQ(written(d9(bytes)), written(x));
  --bytes->n;
  EXPECT_FALSE(okx(bytes));
  EXPECT_EQ(error_of(d9(bytes)), "badmsg");
  r0(bytes);
}

TEST_F(CApi, IsSafeOnSeveralThreads) {
  K shared = kp("shared");
  std::array<const char*, 4> symbols{};
  std::array<std::string, 4> errors;
  {
    std::vector<std::jthread> threads;
    threads.reserve(symbols.size());
    for (size_t t = 0; t < symbols.size(); ++t) {
      threads.emplace_back([&, t] {
        const std::string own = std::to_string(t);
        krr(own.c_str());
        for (int i = 0; i < 20000; ++i)
          r0(knk(3, r1(shared), ktn(type::byte, 200), ks(std::to_string(i).c_str())));
        symbols[t] = ss("19999");
        errors[t] = error_of(nullptr);
      });
    }
  }
  EXPECT_EQ(shared->r, 0);
  EXPECT_EQ(std::ranges::count(symbols, ss("19999")), 4);
  EXPECT_EQ(errors, (std::array<std::string, 4>{"0", "1", "2", "3"}));
  r0(shared);
}

TEST_F(CApi, ManySmallObjectsFillTheWorkspace) {
  const q::Count limit = q::workspace().limit_bytes;
  q::set_workspace_limit(4 << 20);
  EXPECT_EQ(error_of(k(0, "1+60{(x;x)}/(1;2.)", nullptr)), "wsfull");
  q::set_workspace_limit(limit);
}

TEST_F(CApi, AnInterruptStopsALoopThroughATrap) {
  const std::jthread interrupter([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    q::interrupted = true;
  });
  EXPECT_EQ(error_of(k(0, "while[1b;@[{while[1b]};0;0]]", nullptr)), "stop");
}

TEST_F(CApi, ASealedSessionTouchesNothingOutside) {
  q::session.sealed = true;
  for (const char* code : {"system\"true\"", "`:f set 1", "hdel`:f", "read0`:f", "exit 0",
                           "`f 2:(`g;1)", "\\l f.q", "\\cd /"}) {
    EXPECT_EQ(error_of(k(0, code, nullptr)), "access") << code;
  }
  q::session.sealed = false;
}

}  // namespace
