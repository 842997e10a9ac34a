#pragma once

#include <gtest/gtest.h>

#include <QTemporaryDir>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace bufscope {

/// An offscreen application, a scratch folder and real recordings of the example on PoCL.
class ExampleRun : public testing::Test {
 protected:
  /// Each test has settings of its own.
  ExampleRun();
  static void SetUpTestSuite();

  static std::vector<std::string> example(int frames, bool fixed = false);
  /// Runs the event loop until `condition` holds. False only if it never does.
  static bool eventually(const std::function<bool()>& condition);

  std::filesystem::path scratch(const std::string& name) const;
  std::filesystem::path record(const std::vector<std::string>& command) const;

 private:
  QTemporaryDir folder_;
};

}  // namespace bufscope
