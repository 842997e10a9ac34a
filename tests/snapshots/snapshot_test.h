#pragma once

#include <gmock/gmock.h>

#include "model/contents/lookup.h"
#include "model/session/open.h"
#include "tests/support/product.h"
#include "tests/support/skip.h"

namespace bufscope::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

inline const std::string kPrograms = testProgram("snapshot_programs");
inline const std::string kProgramsSource = BUFSCOPE_SOURCE_DIR "/tests/snapshots/programs.c";
inline const std::string kEdges = BUFSCOPE_BUILD_DIR "/bin/edge_pipeline";
/// One frame of that example, as an NVIDIA H200 has computed it.
inline const std::string kNvidiaSample = BUFSCOPE_SOURCE_DIR "/tests/samples/snapshots-1.bufscope";
inline const Words kEmulation{"--emulate", "noncoherent"};

class SnapshotTest : public ProductTest {
 protected:
  /// Gives the session's file.
  std::string keep(const Words& program, int variant = 0, const Words& options = {},
                   Environment driver = pocl(), int status = 0) {
    std::string file = path("run-" + std::to_string(++runs_) + ".bufscope");
    driver["VARIANT"] = std::to_string(variant);
    const bool saysHowMany = std::ranges::count(options, "--snapshots") != 0;
    last_ =
        bufscope(Words{"record", "--no-probe", "-o", file} + options +
                     (saysHowMany ? Words() : Words{"--snapshots", "2"}) + Words{"--"} + program,
                 driver);
    EXPECT_EQ(last_.status, status) << last_.err;
    return file;
  }
  static Words scenario(const std::string& name) { return {kPrograms, name}; }

  /// The JSON of `diff` or `replay`.
  Json compared(const Words& command, int status, const Environment& driver = pocl()) const {
    const Outcome outcome = bufscope(command + Words{"--format", "json"}, driver);
    EXPECT_EQ(outcome.status, status) << outcome.err << outcome.out.substr(0, 6000);
    return Json::parse(outcome.out);
  }

  /// Of one argument of the launch with that index among those kept.
  template <typename T>
  static std::vector<T> valuesIn(const std::string& file, std::size_t launch, std::size_t memory,
                                 bool isBefore = false) {
    const auto session = openSession(file);
    const SnapshotInfo snapshot =
        findSnapshot(*session, session->snapshots().all().at(launch).call);
    const Contents contents =
        findBuffer(*session, snapshot, snapshot.memories.at(memory).buffer, isBefore, "")
            .contents.loaded();
    std::vector<T> values(contents.size() / sizeof(T));
    contents.bytes().copy(reinterpret_cast<char*>(values.data()), contents.size());
    return values;
  }

  Outcome last_;

 private:
  int runs_ = 0;
};

}  // namespace bufscope::test
