#include <fmt/format.h>

#include <algorithm>

#include "model/data/program_name.h"
#include "model/data/wording.h"
#include "model/query/blind_spots.h"
#include "model/query/checks_text.h"
#include "model/query/zero_copy_text.h"
#include "model/report/html_picture.h"
#include "model/report/html_style.h"
#include "model/report/text_report.h"
#include "model/rules/rule_kind.h"

namespace bufscope {
namespace {

/// Keeps the file small enough to mail.
constexpr std::size_t kMostPictures = 100;

class HtmlWriter {
 public:
  explicit HtmlWriter(const Report& report) : report_(report), summary_(report.summary) {}

  std::string write() {
    const std::string program = summary_.argv.empty() ? "A program" : programName(summary_.argv);
    page_.add("<h1>{}</h1>\n<p><b>{}</b></p>\n", program, totalsText(report_));
    addContents();
    addRun();
    addCoverage();
    for (std::size_t i = 0; i < report_.findings.size(); ++i) addFinding(i);
    addSuppressed();
    page_.add(
        "<footer>Made by bufscope {}, which checks how an OpenCL program uses its buffers."
        "</footer>\n",
        BUFSCOPE_VERSION);
    // The policy lets no script run and nothing load, whatever else the page might hold.
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
{}
<style>{}</style></head><body>
{}</body></html>
)",
                       Html().add("<title>{} – bufscope report</title>", program).markup(),
                       kHtmlStyle, page_.markup());
  }

 private:
  std::string placeOf(StackId stack) const { return reportedPlace(report_, stack); }

  void addFact(std::string_view name, std::string_view value) {
    if (!value.empty()) page_.add("<tr><th>{}</th><td>{}</td></tr>\n", name, value);
  }

  void addContents() {
    if (report_.findings.empty()) return;
    page_.add("<table><tr><th>Severity</th><th>Finding</th><th>Where</th><th>Times</th></tr>\n");
    std::size_t number = 0;
    for (const Finding& finding : report_.findings)
      page_.add(R"(<tr><td class="{0} severity">{0}</td><td><a href="#finding-{1}">{2}</a></td>)"
                R"(<td>{3}</td><td class="whole">{4}</td></tr>)"
                "\n",
                nameOf(finding.severity), ++number, finding.title, placeOf(finding.stack),
                countText(finding.count));
    page_.add("</table>\n");
  }

  void addRun() {
    page_.add("<h2>The run</h2>\n<table class=\"facts\">\n");
    addFact("Command", fmt::format("{}", fmt::join(summary_.argv, " ")));
    addFact("Machine", summary_.host);
    addFact("Outcome", outcomeText(report_));
    for (const DeviceInfo& device : report_.session.devices())
      addFact("Device", fmt::format("{} ({}, driver {})", device.name, device.platform,
                                    device.driverVersion));
    ZeroCopyTally tally;
    for (const auto& [id, buffer] : report_.buffers) tally.add(buffer);
    addFact("Memory", tally.sentence(summary_));
    if (!summary_.detached)
      for (const UnfinishedCall& call : report_.session.unfinishedCalls())
        addFact("In progress", call.function + " at " + placeOf(call.stack));
    if (summary_.emulated) addFact("Remark", kEmulationRemark);
    for (const std::string& remark : otherRemarks(summary_)) addFact("Remark", remark);
  }

  void addCoverage() {
    addFact("Checks", checksText(summary_) + " " + blindSpotsText(summary_, report_.kinds()));
    for (const Unjudged& entry : summary_.unjudged) addFact("Not checked", unjudgedText(entry));
    page_.add("</table>\n");
  }

  void addSource(StackId stack, int context) {
    const Frame* frame = report_.location(stack);
    const Excerpt excerpt = frame != nullptr ? report_.session.excerpt(*frame, context) : Excerpt();
    if (excerpt.newerThanProgram)
      page_.add(R"(<p class="quiet">The file has changed since, so its lines are not shown.</p>)");
    if (excerpt.lines.empty()) return;
    page_.add("<pre>");
    int line = excerpt.firstLine;
    for (const std::string& text : excerpt.lines) {
      page_.add(R"(<span{}><span class="quiet">{:>5}</span>  {}</span>)",
                Html().add(context > 0 && line == frame->line ? R"( class="here")" : ""), line,
                text);
      ++line;
    }
    page_.add("</pre>");
  }

  void addStory(const Finding& finding, bool withPicture) {
    std::vector<Step> story = finding.related;
    const auto later = std::ranges::upper_bound(story, finding.time, {}, &Step::time);
    const auto own = static_cast<std::size_t>(later - story.begin());
    story.insert(later, {finding.title, finding.stack, finding.call, finding.time});
    page_.add("<h3>How it happened</h3>\n");
    if (finding.time < summary_.detailFrom)
      page_.add(R"(<p class="quiet">--max-size has dropped the timeline of this moment.</p>)");
    else if (withPicture)
      page_.add(
          "{}\n<p class=\"quiet\"><small>The calls of the steps below are outlined. A dashed "
          "bar's exact time is unknown, and a dashed step lies outside the picture."
          "</small></p>",
          pictureOf(report_, finding, story));
    page_.add("<ol>\n");
    for (std::size_t i = 0; i < story.size(); ++i) {
      page_.add(i == own ? R"(<li class="own"><b>{}</b>)" : "<li>{}", story[i].role);
      page_.add(R"( <span class="quiet">· {}</span>)", placeOf(story[i].stack));
      addSource(story[i].stack, i == own ? 3 : 0);
      page_.add("</li>\n");
    }
    page_.add("</ol>\n");
  }

  void addStack(const Finding& finding) {
    if (!finding.callers.empty()) page_.add("<h3>Reached from</h3>\n");
    for (const Finding& caller : finding.callers)
      page_.add("<p>{} ({})</p>\n", placeOf(caller.stack), counted(caller.count, "time"));
    page_.add("<details><summary>Call stack</summary><pre>");
    for (const Frame& frame : report_.session.stack(finding.stack).frames)
      page_.add(R"(<span>{} <span class="quiet">{}</span></span>)",
                frame.function.empty() ? "unknown function" : frame.function, placeText(frame));
    page_.add("</pre></details>\n");
  }

  void addFinding(std::size_t index) {
    const Finding& finding = report_.findings[index];
    page_.add(R"(<section id="finding-{}" class="{}"><h2>{}</h2>)"
              "\n",
              index + 1, nameOf(finding.severity), finding.title);
    page_.add(
        R"(<p class="quiet"><span class="severity">{}</span> · <code>{}</code> · {} · {} · {}</p>)"
        "\n",
        nameOf(finding.severity), finding.rule, placeOf(finding.stack),
        counted(finding.count, "time"), nameOf(finding.evidence));
    page_.add("<p>{}</p>\n<p class=\"fix\"><b>Fix:</b> {}</p>\n", finding.message, finding.fix);
    addStory(finding, index < kMostPictures);
    page_.add("<h3>Drivers</h3><p>{}</p>\n<h3>In the OpenCL specification</h3><p>{}</p>\n",
              finding.drivers, finding.spec);
    addStack(finding);
    if (const RuleKind* rule = findRule(finding.rule))
      page_.add(
          "<details><summary>About this rule</summary><p>{}</p><p>Not reported: {}</p>"
          "</details>\n",
          rule->explanation, rule->lookAlikes);
    page_.add("</section>\n");
  }

  void addSuppressed() {
    if (report_.suppressed.empty()) return;
    page_.add(
        "<section><h2>Suppressed</h2>\n<table><tr><th>Finding</th><th>Where</th>"
        "<th>Reason</th></tr>\n");
    for (const auto& [finding, entry] : report_.suppressed)
      page_.add("<tr><td>{}</td><td>{}</td><td>{}</td></tr>\n", finding.title,
                placeOf(finding.stack), entry.comment);
    page_.add("</table></section>\n");
  }

  const Report& report_;
  const Summary& summary_;
  Html page_;
};

}  // namespace

std::string htmlReport(const Report& report) { return HtmlWriter(report).write(); }

}  // namespace bufscope
