// A test that has a fresh interpreter, and fails if it leaves any K object behind.
#pragma once

#include <gtest/gtest.h>

#include "core/value.h"
#include "core/workspace.h"
#include "eval/evaluate.h"
#include "host/host.h"
#include "text/text.h"

class InterpreterTest : public testing::Test {
 protected:
  void SetUp() override {
    q::start_interpreter();
    objects_ = q::workspace().objects;
  }

  void TearDown() override { EXPECT_EQ(q::workspace().objects, objects_) << "objects leaked"; }

  // A new reference to the value of some q.
  static kdb::K value_of(const char* code) { return q::evaluate_text(code).release(); }

  // Consumes an object, and gives it as q would write it.
  static std::string written(kdb::K x) { return q::one_line(q::Value::adopt(x)); }

 private:
  q::Count objects_ = 0;
};
