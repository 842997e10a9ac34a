#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "views/shared/overview.h"

namespace bufscope {

/// An overview's findings, a row each, the gravest first.
class FindingsModel : public QAbstractTableModel {
 public:
  enum Column : int { kTitle, kBuffer, kTimes, kEvidence, kWhere, kColumnCount };

  using QAbstractTableModel::QAbstractTableModel;

  /// Rows stay as they are, and so does the scroll position, if only their counts have changed.
  void setOverview(std::shared_ptr<const Overview> overview);

  /// Null for an invalid index.
  const Finding* findingAt(const QModelIndex& index) const;
  QModelIndex indexOf(FindingId id) const;

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  QString textOf(const Finding& finding, int column) const;

  std::shared_ptr<const Overview> overview_ = std::make_shared<const Overview>();
};

}  // namespace bufscope
