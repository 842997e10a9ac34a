#pragma once

#include <functional>

#include "views/details/details.h"

namespace bufscope {

/// Puts together the sections of a page of details, with the rows that all pages share.
class DetailsBuilder {
 public:
  DetailsBuilder(Session& source, const Overview& known, const DetailsRequest& asked)
      : session(source), overview(known), request(asked) {}

  /// An empty one is left out.
  void add(Section section);
  /// Asks for only the rows of the page that the user has turned to.
  void addPaged(Section section, std::size_t total, const std::function<Stop(std::size_t)>& row);
  /// The first row of that page.
  std::size_t firstRow(const QString& caption, std::size_t total) const;
  void addStack(const QString& caption, StackId id);
  void addFindings(const QString& caption, const std::function<bool(const Finding&)>& concerns);

  /// Each leads to that occurrence.
  void addMarkedFindings(const QString& caption, const std::map<FindingId, Span>& marks);

  /// A row that shows the source of `stack`.
  Stop placeStop(const QString& text, StackId stack);
  /// The same for a call, whose moment the timeline then shows.
  Stop stepStop(const Step& step, Tone tone);
  Stop bufferLink(const BufferInfo& buffer, const QString& prefix = {});
  /// `selection` has a span.
  Stop spanLink(const QString& text, const Selection& selection);

  QString label(LabelId id);
  /// By the name of a call or a kernel.
  static Tone toneOf(const QString& name);

  Session& session;
  const Overview& overview;
  const DetailsRequest& request;
  Details details;
};

// Each fills the builder with one kind of page.
void describeFinding(DetailsBuilder& page, const Finding& finding);
void describeBuffer(DetailsBuilder& page, const BufferInfo& buffer);
void describeCall(DetailsBuilder& page);
void describeFrame(DetailsBuilder& page, const Span& selected);
void describeThread(DetailsBuilder& page, const ThreadInfo& thread);
void describeQueue(DetailsBuilder& page, const QueueInfo& queue);
void describeRun(DetailsBuilder& page);

/// Adds a launch's sizes and arguments. False if the call is none.
bool describeLaunch(DetailsBuilder& page, CallId call);

/// Adds what --check kernels has seen of the buffer.
void describeTracedUses(DetailsBuilder& page, BufferId buffer);

}  // namespace bufscope
