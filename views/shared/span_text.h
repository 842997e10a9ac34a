#pragma once

#include <QString>
#include <QStringList>
#include <optional>

#include "model/data/finding.h"
#include "model/data/span.h"

// Spans in words. `name` is the text of the span's label.
namespace bufscope {

/// Empty unless the span is a finding's mark.
std::optional<Severity> severityOf(const Span& span);

/// What is written on the span's bar, best first. The first that fits is used.
QStringList spanCaptions(const Span& span, const QString& name);
/// What is written next to a span that is too brief to hold a caption.
QStringList captionsBeside(const Span& span, const QString& name);
/// The first line of its tooltip and its details.
QString spanTitle(const Span& span, TrackKind track, const QString& name);
/// Its times, its result and how far they can be trusted, a line each.
QStringList spanFacts(const Span& span, TrackKind track);

}  // namespace bufscope
