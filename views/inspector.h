#pragma once

#include <QWidget>

#include "views/shared/document.h"

namespace bufscope {

class TimelineInput;

/// All views of one document, laid out together.
class Inspector : public QWidget {
 public:
  explicit Inspector(Document& document);

  const TimelineInput& timelineInput() const { return *timelineInput_; }

 private:
  TimelineInput* timelineInput_;
};

}  // namespace bufscope
