#include "app/gui/commands.h"

namespace bufscope {

Commands::Commands(QObject* owner) {
  const auto make = [owner](const QString& text, const char* key = "", const QString& button = {},
                            const QString& tip = {}) {
    auto* action = new QAction(text, owner);
    action->setShortcut(QKeySequence(key));
    action->setIconText(button);
    action->setToolTip(tip);
    // A held key must not answer the dialog that it opens, or start a second run.
    action->setAutoRepeat(false);
    return action;
  };
  launch = make("&Launch…", "Ctrl+L", "Launch…", "Run a program and watch it live");
  connect = make("Co&nnect…", "Ctrl+K", "Connect…", "Watch a program on a board, over SSH or TCP");
  open = make("&Open…", "Ctrl+O", "Open…", "Look at a saved session or a raw capture");
  stop = make("S&top", "Ctrl+.", "Stop", "Interrupt the program, as Ctrl+C does");
  detach = make("Detac&h", "Ctrl+D", "Detach", "End the capture, and leave the program running");
  runAgain = make("Run &Again", "Ctrl+R", "Run again", "Run the same command once more");
  runComparingAll =
      make("Run Again With E&verything Compared", "", "Run again with everything compared",
           "Slower, but no change to the program's memory is missed (--budget 100)");
  editLaunch = make("E&dit and Launch Again…", "Ctrl+Shift+R", "Edit and launch again…");
  save = make("&Save As…", "Ctrl+S", "Save as…",
              "Keep this session in a file, or what it holds so far");
  compare = make("Compare &With…");
  comparePrevious = make("Compare With the &Previous Run", "", "Compare with the previous run");
  exports = {{make("Findings as &HTML Report…"), ExportFormat::Html, false},
             {make("Whole Run as &Perfetto Trace…"), ExportFormat::Perfetto, false},
             {make("Whole Run as &CSV…"), ExportFormat::Csv, false},
             {make("Whole Run as P&NG…"), ExportFormat::Png, false},
             {make("Visible Range as Perfetto &Trace…"), ExportFormat::Perfetto, true},
             {make("Visible Range as CS&V…"), ExportFormat::Csv, true},
             {make("Visible Range as PN&G…"), ExportFormat::Png, true}};
  close = make("&Close", "Ctrl+W", "Back to the start");
  cancelLoading = make("Cancel", "Esc");
  quit = make("&Quit", "Ctrl+Q");
  search = make("Filter and Search", "Ctrl+F");
  // The box itself answers that key, which would otherwise be ambiguous.
  search->setShortcutContext(Qt::WidgetShortcut);
  nextPane = make("Next Pane", "F6");
  previousPane = make("Previous Pane", "Shift+F6");
  resetLayout = make("Reset La&yout");
  manual = make("&Manual");
  rules = make("&Rules", "F1");
  troubleshooting = make("&Troubleshooting");
  glossary = make("&Glossary");
  shortcuts = make("&Shortcuts", "?");
  about = make("&About bufscope");
}

}  // namespace bufscope
