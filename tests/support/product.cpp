#include "tests/support/product.h"

#include <sstream>

namespace bufscope::test {
namespace {

Environment withVendor(const std::string& vendor) {
  return {{"OCL_ICD_VENDORS", vendor}, {"OCL_ICD_FILENAMES", ""}};
}

}  // namespace

Environment pocl() { return withVendor("pocl.icd"); }

Environment rusticl() {
  Environment environment = withVendor("rusticl.icd");
  environment.insert({{"RUSTICL_ENABLE", "llvmpipe"}, {"LP_CL", "1"}});
  return environment;
}

Environment oclgrind() { return withVendor("/usr/lib/oclgrind/liboclgrind-rt-icd.so"); }

Environment intelCpu() {
  return withVendor((kCondaLibraries + "/intel-ocl-cpu/libintelocl.so").c_str());
}

bool isAvailable(const Environment& driver) {
  return run({testProgram("has_device")}, driver).status == 0;
}

int lineWith(const std::filesystem::path& file, const std::string& text) {
  std::istringstream lines(readFile(file));
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number)
    if (line.find(text) != std::string::npos) return number;
  return 0;
}

Json ProductTest::report(const std::string& file) const {
  const Outcome outcome = bufscope({"report", file, "--format", "json"});
  if (outcome.out.empty()) throw std::runtime_error("no report: " + outcome.err);
  return Json::parse(outcome.out);
}

Words faultsIn(const Json& report) {
  Words rules;
  for (const Json& finding : report["findings"])
    if (finding["severity"] != "note") rules.push_back(finding["rule"]);
  return rules;
}

}  // namespace bufscope::test
