#include <algorithm>

#include "tests/reports/small_program.h"

namespace bufscope::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::StartsWith;
using Row = std::map<std::string, std::string>;

/// Maps of which each outlasts the one before: more than there are lanes, and none nests.
const std::string kStaggeredMaps = R"(
  void* parts[20];
  REPEAT parts[round] = clEnqueueMapBuffer(queue, left, CL_TRUE, CL_MAP_READ, round * 64, 64, 0, NULL, NULL, NULL);
  REPEAT clEnqueueUnmapMemObject(queue, left, parts[round], 0, NULL, NULL);
)";

std::vector<Words> splitCsv(const std::string& text) {
  std::vector<Words> rows{{""}};
  bool inQuotes = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (inQuotes && text.compare(i, 2, "\"\"") == 0)
      rows.back().back() += text[i++];
    else if (text[i] == '"')
      inQuotes = !inQuotes;
    else if (!inQuotes && text[i] == ',')
      rows.back().emplace_back();
    else if (!inQuotes && text[i] == '\n')
      rows.push_back({""});
    else if (inQuotes || text[i] != '\r')
      rows.back().back() += text[i];
  }
  rows.pop_back();
  return rows;
}

std::int64_t nanoseconds(const Json& microseconds) {
  return std::llround(microseconds.get<double>() * 1000);
}

/// The slices that Perfetto would drop: those that overlap another of their thread without nesting.
int countMisnested(const Json& events) {
  std::map<int, std::vector<std::int64_t>> endsByThread;
  int count = 0;
  for (const Json& event : events) {
    if (event.at("ph") != "X") continue;
    std::vector<std::int64_t>& ends = endsByThread[event.at("tid").get<int>()];
    const std::int64_t start = nanoseconds(event.at("ts"));
    const std::int64_t end = start + nanoseconds(event.at("dur"));
    while (!ends.empty() && ends.back() <= start) ends.pop_back();
    count += !ends.empty() && end > ends.back() ? 1 : 0;
    ends.push_back(end);
  }
  return count;
}

Words valuesOf(const Json& events, const std::string& phase, const std::string& pointer) {
  Words values;
  for (const Json& event : events)
    if (event.at("ph") == phase) values.push_back(event.at(Json::json_pointer(pointer)));
  return values;
}

class Export : public SmallProgramTest {
 protected:
  Json trace(const std::string& file, const Words& options = {}) const {
    return parsed(Words{"export", file, "--format", "perfetto", "-o", "-"} + options)
        .at("traceEvents");
  }

  std::vector<Row> table(const std::string& file, const Words& options = {}) const {
    EXPECT_EQ(bufscope(Words{"export", file, "--format", "csv", "-o", "out.csv"} + options).status,
              0);
    const std::vector<Words> lines = splitCsv(readFile(path("out.csv")));
    std::vector<Row> rows;
    for (std::size_t line = 1; line < lines.size(); ++line) {
      EXPECT_EQ(lines[line].size(), lines[0].size());
      Row& row = rows.emplace_back();
      for (std::size_t i = 0; i < lines[0].size(); ++i) row[lines[0][i]] = lines[line].at(i);
    }
    return rows;
  }

  static std::vector<Row> where(std::vector<Row> rows, const std::string& column,
                                const std::string& value) {
    std::erase_if(rows, [&](const Row& row) { return row.at(column) != value; });
    return rows;
  }
};

TEST_F(Export, PerfettoHasTracksCountersAndFindings) {
  record({kExample, "--frames", "20"});
  const Json events = trace(session());
  const Words names = valuesOf(events, "M", "/args/name");
  EXPECT_THAT(names, IsSupersetOf({"Main thread", "Queues", "Buffers"}));
  EXPECT_THAT(names, Contains(StartsWith("Queue 1")));
  const Json json = report();
  for (const Json& buffer : json.at("buffers")) {
    const std::string name =
        "Buffer " + buffer.at("id").dump() + ": " + buffer.at("name").get<std::string>();
    EXPECT_THAT(names, Contains(name));
    EXPECT_THAT(valuesOf(events, "C", "/name"), Contains(name));
  }
  EXPECT_THAT(valuesOf(events, "C", "/name"), Contains("Events"));
  EXPECT_THAT(valuesOf(events, "i", "/name"),
              IsSupersetOf({"kernel-on-mapped-buffer", "event-leak"}));
  EXPECT_EQ(countMisnested(events), 0);
}

TEST_F(Export, PerfettoKeepsEverySpanThatOverlaps) {
  const Json events = trace(capture("a", kStaggeredMaps));
  EXPECT_EQ(countMisnested(events), 0);
  EXPECT_THAT(valuesOf(events, "X", "/cat"), Contains("mapped-for-reading").Times(8));
  EXPECT_THAT(valuesOf(events, "b", "/cat"), Contains("mapped-for-reading").Times(12));
  EXPECT_EQ(valuesOf(events, "b", "/id2/local"), valuesOf(events, "e", "/id2/local"));
}

TEST_F(Export, MarksEstimatedTimes) {
  record({build("a", kStaggeredMaps)}, pocl(), {"--device-times", "never"});
  const Json events = trace(session());
  EXPECT_THAT(valuesOf(events, "X", "/name"), Contains("clEnqueueUnmapMemObject (estimated)"));
  EXPECT_EQ(countMisnested(events), 0);
  EXPECT_EQ(where(table(session()), "kind", "map-command").at(0).at("estimated"), "1");
}

TEST_F(Export, HasHostAccessesAndCopies) {
  const Words camera{BUFSCOPE_BUILD_DIR "/bin/mali_camera", "--frames", "3"};
  record(camera, pocl(), {"--check", "access"});
  const Json events = trace(session());
  EXPECT_THAT(
      valuesOf(events, "M", "/args/name"),
      IsSupersetOf({"Buffer 1: camera image, host accesses", "Buffer 1: camera image, copies"}));
  EXPECT_EQ(countMisnested(events), 0);
  const auto store = std::ranges::find_if(events, [](const Json& event) {
    return event.at("ph") == "i" && event.at("cat") == "stray-host-write";
  });
  ASSERT_NE(store, events.end());
  EXPECT_EQ(store->at("name"), "stray host write: store");
  EXPECT_THAT(store->at("args").at("source").get<std::string>(), StartsWith("camera.cpp:"));
  EXPECT_THAT(where(table(session()), "kind", "copy-to-device").at(0),
              IsSupersetOf(Row{{"buffer", "camera image"}, {"bytes", "307200"}}));

  record(camera);
  EXPECT_THAT(where(table(session()), "kind", "stray-host-write").at(0),
              IsSupersetOf(Row{{"buffer", "camera image"}, {"estimated", "1"}}));
}

TEST_F(Export, CsvHasARowForEachSpan) {
  const auto rows = table(capture(
      "a",
      leakOn("left") +
          "clFlush(NULL);\n"
          "clEnqueueMapBuffer(queue, right, CL_TRUE, CL_MAP_READ, 0, 8, 0, NULL, NULL, NULL);\n"));
  const auto reads = where(where(rows, "buffer", "left camera"), "kind", "transfer-read");
  ASSERT_EQ(reads.size(), 20);
  EXPECT_THAT(
      reads[0],
      IsSupersetOf(
          Row{{"name", "clEnqueueReadBuffer"}, {"bytes", "64"}, {"line", "3"}, {"status", ""}}));
  EXPECT_THAT(reads[0].at("file"), testing::EndsWith("/a/src/camera.c"));
  EXPECT_EQ(where(rows, "kind", "failed-call").at(0).at("status"), "-36");
  EXPECT_EQ(where(rows, "kind", "mapped-for-reading").at(0).at("duration_ns"), "");
}

TEST_F(Export, GivesALongTrackWholeAndInOrder) {
  const std::string file =
      capture("a", "REPEAT REPEAT REPEAT { clRetainMemObject(left); clReleaseMemObject(left); }\n");
  const auto rows = where(table(file), "track", "Main thread");
  EXPECT_EQ(where(rows, "kind", "call").size() + where(rows, "kind", "waiting-call").size(),
            report(file).at("capture").at("calls"));
  EXPECT_TRUE(std::ranges::is_sorted(where(rows, "kind", "call"), {},
                                     [](const Row& row) { return std::stoll(row.at("time_ns")); }));
}

TEST_F(Export, NamesStayText) {
  for (const auto& [name, cell] : std::vector<std::pair<std::string, std::string>>{
           {"=HYPERLINK(\"x\",1)", "'=HYPERLINK(\"x\",1)"},
           {" @a", " '@a"},
           {"+1;-2", "'+1;'-2"},
           {"\tb\r\nc", "'\tb\r'\nc"},
           {"é\\\xff\x1b", "é\\\uFFFD?"}}) {
    const std::string file = capture("a", "", {"-g"}, name);
    EXPECT_EQ(table(file, {"--buffer", "1"}).at(0).at("buffer"), cell);
    EXPECT_THAT(valuesOf(trace(file), "M", "/args/name"),
                Contains(StartsWith("Buffer 1: " + name.substr(0, 3))));
  }
}

TEST_F(Export, SelectsABufferAndAStretchOfTime) {
  const std::string file = capture("a", leakOn("left") + leakOn("right"));
  const auto rows = table(file, {"--buffer", "2"});
  EXPECT_EQ(where(rows, "buffer", "right camera"), rows);
  const auto reads = where(rows, "kind", "transfer-read");
  const auto millisecondsOf = [&](int read) {
    return std::to_string(std::stod(reads.at(read).at("time_ns")) / 1e6);
  };
  const Words range{"--buffer", "2", "--from", millisecondsOf(5), "--to", millisecondsOf(9)};
  EXPECT_EQ(where(table(file, range), "kind", "transfer-read"),
            std::vector(reads.begin() + 5, reads.begin() + 10));
  // The count was set before the stretch began.
  EXPECT_THAT(valuesOf(trace(file, range), "C", "/name"), Contains("Buffer 2: right camera"));
}

TEST_F(Export, RefusesAnUnknownBufferAndKeepsTheOldFile) {
  const std::string file = capture("a", "");
  writeFile(path("out"), "earlier");
  for (const char* format : {"csv", "perfetto"}) {
    const Outcome outcome =
        bufscope({"export", file, "--format", format, "--buffer", "3", "-o", "out"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("there is no buffer 3"));
  }
  EXPECT_EQ(readFile(path("out")), "earlier");
  EXPECT_FALSE(std::filesystem::exists(path("out.partial")));
}

}  // namespace
}  // namespace bufscope::test
