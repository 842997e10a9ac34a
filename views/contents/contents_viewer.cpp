#include "views/contents/contents_viewer.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>
#include <QSpinBox>
#include <QStackedWidget>

#include "model/data/wording.h"
#include "views/contents/histogram_view.h"
#include "views/contents/picture_panes.h"
#include "views/contents/value_table.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

/// Programs pass floats and pixels as bytes, so the argument's type is only the first choice.
constexpr std::array kOtherTypes{"uchar",  "char",   "ushort", "short",  "uint",
                                 "int",    "ulong",  "long",   "half",   "float",
                                 "double", "uchar4", "half4",  "float2", "float4"};

template <typename Widget>
Widget* namedControl(const QString& name) {
  auto* widget = new Widget;
  widget->setAccessibleName(name);
  widget->setToolTip(name);
  return widget;
}

}  // namespace

ContentsViewer::ContentsViewer()
    : views_(new QButtonGroup(this)),
      type_(namedControl<QComboBox>("Read the bytes as")),
      component_(namedControl<QComboBox>("Component")),
      format_(namedControl<QComboBox>("Pixel format")),
      width_(namedControl<QSpinBox>("Width in pixels")),
      element_(namedControl<QSpinBox>("Go to element")),
      nextDifference_(namedControl<QPushButton>("Go to the next number that differs")),
      nextNonFinite_(namedControl<QPushButton>("Go to the next NaN or infinity")),
      logarithmic_(namedControl<QCheckBox>("Logarithmic counts")),
      stack_(new QStackedWidget),
      table_(new ValueTable),
      picture_(new PicturePanes),
      histogram_(new HistogramView),
      status_(new LineLabel(TextRole::Small, QPalette::PlaceholderText)) {
  for (QWidget* view : std::initializer_list<QWidget*>{table_, picture_, histogram_})
    stack_->addWidget(view);
  auto* foot = new QHBoxLayout;
  foot->setContentsMargins(12, 2, 12, 4);
  foot->addWidget(status_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(makeControls());
  column->addWidget(stack_, 1);
  column->addLayout(foot);
  connectControls();
  chooseView(kTable);
}

QLayout* ContentsViewer::makeControls() {
  auto* row = new QHBoxLayout;
  row->setContentsMargins(12, 6, 12, 4);
  row->setSpacing(6);
  for (const char* title : {"Table", "Picture", "Histogram"}) {
    auto* button = namedControl<QPushButton>(title);
    button->setText(title);
    button->setCheckable(true);
    views_->addButton(button, static_cast<int>(views_->buttons().size()));
    row->addWidget(button);
  }
  format_->addItems({"Grey", "RGB", "RGBA", "BGR", "BGRA", "YUYV", "NV12"});
  width_->setRange(1, 1'000'000);
  width_->setPrefix("width ");
  element_->setPrefix("element ");
  nextDifference_->setText("Next difference");
  nextNonFinite_->setText("Next NaN");
  logarithmic_->setText("Logarithmic");
  logarithmic_->setChecked(true);
  for (QComboBox* box : {type_, component_}) {
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(box == type_ ? 10 : 7);
  }
  row->addSpacing(10);
  for (QWidget* control :
       std::initializer_list<QWidget*>{type_, format_, component_, width_, element_,
                                       nextDifference_, nextNonFinite_, logarithmic_})
    row->addWidget(control);
  row->addStretch();
  return row;
}

void ContentsViewer::connectControls() {
  connect(views_, &QButtonGroup::idClicked, this, [this](int view) {
    hasChosenView_ = true;
    chooseView(view);
  });
  connect(type_, &QComboBox::activated, this, [this](int index) {
    if (shown_.pair)
      readAs(index == 0 ? shown_.pair->type : typeNamed(type_->currentText().toStdString()));
  });
  for (QComboBox* box : {component_, format_})
    connect(box, &QComboBox::activated, this, &ContentsViewer::findFigures);
  connect(width_, &QSpinBox::valueChanged, this, &ContentsViewer::showAll);
  connect(element_, &QSpinBox::valueChanged, this, [this](int element) { table_->goTo(element); });
  connect(nextDifference_, &QPushButton::clicked, table_, &ValueTable::goToNextDifference);
  connect(nextNonFinite_, &QPushButton::clicked, table_, &ValueTable::goToNextNonFinite);
  connect(logarithmic_, &QCheckBox::toggled, histogram_, &HistogramView::setLogarithmic);
  connect(&runner_, &QueryRunner::failed, this, [this](const QString& message) {
    status_->setLine(asSentence(message), Severity::Error);
  });
  picture_->onPointed = [this](const QString& text) {
    status_->setLine(text.isEmpty() ? summary() : text);
  };
  picture_->onChosen = [this](std::uint64_t offset) {
    chooseView(kTable);
    goTo(shown_.type.countIn(offset), 0);
  };
}

void ContentsViewer::chooseView(int view) {
  views_->button(view)->setChecked(true);
  stack_->setCurrentIndex(view);
  setFocusProxy(views_->button(view));
  showAll();
}

void ContentsViewer::setPair(std::shared_ptr<const ViewedPair> pair) {
  // What the user has set holds for the same buffer in another launch.
  const auto bufferOf = [](const ViewedPair& each) {
    return each.snapshot.memories[each.memory].buffer;
  };
  const bool isSameBuffer = pair && shown_.pair && bufferOf(*pair) == bufferOf(*shown_.pair) &&
                            pair->type == shown_.pair->type;
  shown_ = {std::move(pair), shown_.type};
  marking_.cancel();
  counting_.cancel();
  if (!shown_.pair) return showAll();
  const ViewedPair& now = *shown_.pair;
  if (isSameBuffer) return readAs(ValueType(shown_.type));
  type_->clear();
  type_->addItem(now.type.isKnown ? toQt(now.type.name) : "bytes");
  for (const char* name : kOtherTypes)
    if (name != now.type.name) type_->addItem(name);
  shown_.type.components.clear();
  readAs(now.type);
  const bool isPicture =
      now.snapshot.kept.sizes.dimensions > 1 || now.snapshot.kept.memories[now.memory].isImage();
  if (!hasChosenView_) chooseView(isPicture ? kPicture : kTable);
}

void ContentsViewer::readAs(const ValueType& type) {
  const ViewedPair& pair = *shown_.pair;
  if (type != shown_.type) {
    const QSignalBlocker quietWidth(width_);
    const QSignalBlocker quietElement(element_);
    const PictureShape guess = guessShape(pair.snapshot, pair.memory, type);
    format_->setCurrentIndex(number(guess.format));
    width_->setValue(static_cast<int>(std::min<std::uint64_t>(guess.width, INT_MAX)));
    element_->setRange(
        0, static_cast<int>(std::max<std::uint64_t>(type.countIn(pair.bytes()), 1) - 1));
    component_->clear();
    for (const Component& each : type.components) component_->addItem('.' + toQt(each.name));
  }
  shown_ = {shown_.pair, type};
  findFigures();
  marking_.post(
      [this, held = shown_.pair, type](std::shared_ptr<Session>&, const std::stop_token& stop) {
        return [this, marks = std::make_shared<const PairMarks>(*held, type, stop)] {
          shown_.marks = marks;
          showAll();
        };
      });
}

PictureShape ContentsViewer::shape() const {
  return {static_cast<PixelFormat>(format_->currentIndex()),
          static_cast<std::uint64_t>(width_->value()),
          static_cast<std::size_t>(std::max(component_->currentIndex(), 0))};
}

std::optional<std::size_t> ContentsViewer::component() const {
  return shape().format == PixelFormat::Grey ? std::optional(shape().component) : std::nullopt;
}

void ContentsViewer::findFigures() {
  if (!shown_.pair) return;
  shown_.figures = nullptr;
  showAll();
  counting_.post([this, held = shown_.pair, type = shown_.type, chosen = component()](
                     std::shared_ptr<Session>&, const std::stop_token& stop) {
    return [this, figures = std::make_shared<const PairFigures>(*held, type, chosen, stop)] {
      shown_.figures = figures;
      showAll();
    };
  });
}

void ContentsViewer::goTo(std::uint64_t element, std::size_t component) {
  table_->goTo(element, component);
}

bool ContentsViewer::isSettled() const { return runner_.idle() && picture_->isDrawn(); }

QString ContentsViewer::summary() const {
  if (!shown_.pair) return {};
  const ViewedPair& pair = *shown_.pair;
  QStringList parts{
      toQt(counted(shown_.type.countIn(pair.bytes()), "element") + ", " + bytesText(pair.bytes()))};
  if (!shown_.marks || !shown_.figures) return dotted(parts << "reading…");
  if (pair.hasBoth())
    parts << toQt(countText(shown_.marks->different.elements)) +
                 (pair.kind == PairKind::BeforeAndAfter ? " changed" : " differ");
  const Statistics& figures = shown_.figures->statistics[pair.main()];
  if (figures.finite != 0) parts << QString("from %1 to %2").arg(figures.least).arg(figures.most);
  if (figures.nans != 0) parts << toQt(countText(figures.nans)) + " NaN";
  if (figures.infinities != 0) parts << toQt(countText(figures.infinities)) + " infinite";
  return dotted(parts << pair.remark);
}

void ContentsViewer::showAll() {
  const int view = stack_->currentIndex();
  format_->setVisible(view == kPicture ||
                      (view == kHistogram && shown_.type.components.size() > 1));
  component_->setVisible(view != kTable && component() && shown_.type.components.size() > 1);
  width_->setVisible(view == kPicture);
  element_->setVisible(view == kTable);
  const PairMarks* marks = view == kTable ? shown_.marks.get() : nullptr;
  const NonFinite* nonFinite = marks != nullptr ? &marks->nonFinite[shown_.pair->main()] : nullptr;
  nextDifference_->setVisible(marks != nullptr && marks->different.elements != 0);
  nextNonFinite_->setVisible(marks != nullptr &&
                             !(nonFinite->nans.isEmpty() && nonFinite->infinities.isEmpty()));
  logarithmic_->setVisible(view == kHistogram);
  table_->setShown(shown_);
  picture_->setShown(shown_, shape());
  histogram_->setShown(shown_);
  status_->setLine(summary());
}

}  // namespace bufscope
