// A sealed interpreter, as the fuzzers use, reaches no socket, file or timer.
#include "helpers/interpreter_fixture.h"

namespace {

class Sealed : public InterpreterTest {
 protected:
  void SetUp() override {
    InterpreterTest::SetUp();
    q::session.sealed = true;
  }

  void TearDown() override {
    q::session.sealed = false;
    InterpreterTest::TearDown();
  }
};

// Port 0 is no address, so nothing would be reached even if a guard were missing.
TEST_F(Sealed, RefusesHandlesLogsAndTheTimer) {
  for (const std::string code :
       {"hopen`::0", "hopen(`::0;1)", "hopen`:/dev/null", "`::0 1", "`::[(`::0;1);1]", "hclose 999",
        "999 (1)", "neg[999][]", "-11!`:/dev/null", "-11!(-2;`:/dev/null)", "system\"t 1\"",
        ".[`:/dev/null;();:;()]"}) {
    EXPECT_EQ(written(value_of(("@[{" + code + "};0;::]").c_str())), "\"access\"") << code;
  }
}

}  // namespace
