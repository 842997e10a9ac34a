// Cameras and dma-bufs of a real Linux kernel, under qemu. The OpenCL driver is PoCL, and imports
// go through the stand-in for Mali's library.
#include <gmock/gmock.h>

#include "tests/support/product.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

using testing::HasSubstr;

struct Job {
  std::string program;
  Words arguments;  ///< The last names the mistake.
  std::string rule{};
  std::string says{};
  std::string level = "contents";

  std::string name() const {
    std::string text = program + "_" + level;
    for (const std::string& argument : arguments) text += "_" + argument;
    return text;
  }
};

std::ostream& operator<<(std::ostream& out, const Job& job) { return out << job.name(); }

std::vector<Job> allJobs() {
  const std::string owned = "used-while-camera-owns";
  std::vector<Job> jobs{
      {"camera", {"mmap", "libc", "uploaded"}, owned, "reads the memory of V4L2 buffer"},
      {"camera", {"mmap", "libv4l2", "peeked"}, owned, "The host reads", "access"},
      {"camera", {"userptr", "libc", "peeked"}, owned, "The host reads", "access"},
      {"camera", {"heap", "libc", "none"}, "", "", "access"},
      {"camera", {"userptr", "libc", "none"}, "", "", "access"},
      {"shared_frame", {"heap", "peer"}},
      {"shared_frame", {"heap", "synced"}},
      {"shared_frame", {"heap", "unsynced"}, "dma-buf-unsynced"},
      {"shared_frame", {"udmabuf", "peer"}},
      {"shared_frame", {"udmabuf", "unsynced"}, "dma-buf-unsynced"}};
  for (const Words& way : {Words{"heap", "libc"}, Words{"mmap", "libc"}, Words{"userptr", "libc"},
                           Words{"mmap", "libv4l2"}}) {
    jobs.push_back({"camera", way + Words{"none"}});
    jobs.push_back({"camera", way + Words{"requeued"}, owned, "VIDIOC_QBUF"});
    jobs.push_back(
        {"camera", way + Words{"unmapped"}, "host-write-outside-map", "The camera filled"});
  }
  return jobs;
}

/// One boot, which leaves each job's capture, output and status in a folder.
class Guest {
 public:
  Guest() {
    std::string script = "export OCL_ICD_VENDORS=pocl.icd\n";
    for (const Job& job : allJobs()) {
      script += "timeout 120 '" + kTarget + "' record --no-probe --budget 100 --check " +
                job.level + " -o " + job.name() + ".raw -- '" +
                testProgram("linux_" + job.program) + "'";
      for (const std::string& argument : job.arguments) script += " " + argument;
      script += " >" + job.name() + ".log 2>&1; echo $? >" + job.name() + ".status\n";
    }
    writeFile(folder_.path() / "job.sh", script);
    boot_ = Child({BUFSCOPE_SOURCE_DIR "/tests/linux/boot.sh", BUFSCOPE_BUILD_DIR "/unpacked",
                   folder_.path()})
                .wait(std::chrono::minutes(12));
  }

  const Outcome& boot() const { return boot_; }
  std::string fileOf(const Job& job, const std::string& ending) const {
    return folder_.path() / (job.name() + ending);
  }

 private:
  posix::TemporaryDirectory folder_;
  Outcome boot_;
};

class RealKernel : public ProductTest, public testing::WithParamInterface<Job> {};

TEST_P(RealKernel, GivesItsFindingAndNoOther) {
  NEEDS(std::filesystem::exists(BUFSCOPE_BUILD_DIR "/unpacked/linux/.complete"), "Debian's kernel");
  NEEDS(std::filesystem::exists(testProgram("linux_camera")), "libv4l2 on x86-64");
  static const Guest guest;
  const Job& job = GetParam();
  ASSERT_TRUE(std::filesystem::exists(guest.fileOf(job, ".status")))
      << guest.boot().out << guest.boot().err;
  ASSERT_EQ(readFile(guest.fileOf(job, ".status")), "0\n") << readFile(guest.fileOf(job, ".log"));

  const Json json = report(guest.fileOf(job, ".raw"));
  ASSERT_EQ(faultsIn(json), job.rule.empty() ? Words() : Words{job.rule})
      << bufscope({"report", guest.fileOf(job, ".raw")}).out;
  if (job.rule.empty()) return;
  const Json& finding = json["findings"][0];
  EXPECT_EQ(finding["location"]["line"],
            lineWith(BUFSCOPE_SOURCE_DIR "/tests/linux/programs/" + job.program + ".c",
                     "// blamed: " + job.arguments.back()));
  EXPECT_THAT(finding.dump(), HasSubstr(job.says));
}
INSTANTIATE_TEST_SUITE_P(, RealKernel, testing::ValuesIn(allJobs()),
                         [](const auto& each) { return each.param.name(); });

}  // namespace
}  // namespace bufscope::test
