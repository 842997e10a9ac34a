#include "views/findings/findings_model.h"

#include <algorithm>
#include <array>

#include "model/data/wording.h"
#include "views/shared/text.h"

namespace bufscope {

void FindingsModel::setOverview(std::shared_ptr<const Overview> overview) {
  const bool sameRows = std::equal(overview->findings.begin(), overview->findings.end(),
                                   overview_->findings.begin(), overview_->findings.end(),
                                   [](const Finding& a, const Finding& b) { return a.id == b.id; });
  if (!sameRows) beginResetModel();
  overview_ = std::move(overview);
  if (!sameRows)
    endResetModel();
  else if (rowCount() > 0)
    emit dataChanged(index(0, 0), index(rowCount() - 1, kColumnCount - 1));
}

const Finding* FindingsModel::findingAt(const QModelIndex& index) const {
  return index.isValid() && index.row() < rowCount() ? &overview_->findings[index.row()] : nullptr;
}

QModelIndex FindingsModel::indexOf(FindingId id) const {
  const Finding* finding = overview_->finding(id);
  return finding ? index(static_cast<int>(finding - overview_->findings.data()), 0) : QModelIndex();
}

int FindingsModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(overview_->findings.size());
}

int FindingsModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : kColumnCount;
}

QString FindingsModel::textOf(const Finding& finding, int column) const {
  switch (column) {
    case kBuffer: {
      if (finding.buffers.size() > 1) return toQt(counted(finding.buffers.size(), "buffer"));
      const BufferInfo* buffer =
          overview_->buffer(finding.buffers.empty() ? BufferId{} : finding.buffers.front());
      return buffer ? toQt(buffer->name) : QString();
    }
    case kTimes:
      return toQt(countText(finding.count));
    case kEvidence:
      return toQt(nameOf(finding.evidence));
    case kWhere:
      return overview_->places.at(finding.stack);
    default:
      return toQt(finding.title);
  }
}

QVariant FindingsModel::data(const QModelIndex& index, int role) const {
  const Finding* finding = findingAt(index);
  if (!finding) return {};
  const bool title = index.column() == kTitle;
  const QString text = textOf(*finding, index.column());
  if (role == Qt::DisplayRole) return text;
  if (role == Qt::ToolTipRole) return plainTooltip(title ? toQt(finding->message) : text);
  if (role == Qt::AccessibleTextRole && title)
    return QString(toQt(nameOf(finding->severity)) + ": " + text);
  return {};
}

QVariant FindingsModel::headerData(int section, Qt::Orientation orientation, int role) const {
  constexpr std::array<const char*, kColumnCount> kNames{"What happened", "Buffer", "Times",
                                                         "Evidence", "Where"};
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
  return section >= 0 && section < kColumnCount ? QVariant(kNames.at(section)) : QVariant();
}

}  // namespace bufscope
