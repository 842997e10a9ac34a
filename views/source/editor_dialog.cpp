#include "views/source/editor_dialog.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPushButton>

#include "views/shared/labels.h"
#include "views/source/editor.h"
#include "views/source/source_paths.h"

namespace bufscope {
namespace {

void addLocations(QVBoxLayout& column) {
  const QStringList locations = rememberedLocations();
  if (locations.isEmpty()) return;
  QLabel* list = paragraphLabel(TextRole::Small, QPalette::PlaceholderText);
  list->setText("Source that is missing is looked for here:\n" + locations.join('\n'));
  auto* forget = new QPushButton("&Forget These");
  forget->setObjectName("forgetLocations");
  forget->setAutoDefault(false);
  QObject::connect(forget, &QPushButton::clicked, list, [list, forget] {
    forgetLocations();
    list->setText("No located folders are remembered.");
    forget->setEnabled(false);
  });
  auto* row = new QHBoxLayout;
  row->addWidget(list, 1);
  row->addWidget(forget, 0, Qt::AlignTop);
  column.addLayout(row);
}

}  // namespace

EditorDialog::EditorDialog(QWidget* parent) : QDialog(parent) {
  setObjectName("editorDialog");
  setWindowTitle("Choose an Editor");
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(480);

  auto* presets = new QComboBox;
  presets->setAccessibleName("Editor");
  presets->setPlaceholderText("Your own command");
  for (const EditorPreset& preset : editorPresets()) presets->addItem(preset.name, preset.command);
  auto* command = new QLineEdit;
  command->setObjectName("editorCommand");
  command->setAccessibleName("Editor's command");
  command->setPlaceholderText("Or type a command, such as: kate --line {line} {file}");
  QLabel* advice = paragraphLabel(TextRole::Small, QPalette::PlaceholderText);
  advice->setText(
      "{file} and {line} stand for the place to open. The command runs without a shell.");
  QLabel* problem = paragraphLabel(TextRole::Strong);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(18, 18, 18, 14);
  column->setSpacing(8);
  column->addWidget(presets);
  column->addWidget(command);
  column->addWidget(advice);
  column->addWidget(problem);
  addLocations(*column);
  column->addStretch(1);
  column->addWidget(buttons);

  connect(presets, &QComboBox::activated, command,
          [=] { command->setText(presets->currentData().toString()); });
  const auto check = [=] {
    presets->setCurrentIndex(presets->findData(command->text().trimmed()));
    problem->setText(editorProblem(command->text()));
    buttons->button(QDialogButtonBox::Ok)->setEnabled(problem->text().isEmpty());
  };
  connect(command, &QLineEdit::textChanged, this, check);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(buttons, &QDialogButtonBox::accepted, this, [this, command] {
    saveEditor(command->text());
    accept();
  });
  command->setText(savedEditor().value_or(presets->itemData(0).toString()));
  check();
}

}  // namespace bufscope
