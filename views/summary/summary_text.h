#pragma once

#include <QStringList>

#include "views/shared/overview.h"

// A session's headlines, alike in the window and in an exported picture.
namespace bufscope {

QString programText(const Overview& overview);
/// "running", "exited with status 0", "ended by SIGSEGV".
QString stateText(const Overview& overview);
/// "4.20 s · 18,204 calls · none lost".
QString factsText(const Overview& overview);
/// "Checked calls and contents · 40% of bytes compared".
/// Empty if the question does not arise.
QString zeroCopyText(const Overview& overview);
QString checkedText(const Overview& overview);
/// "2 errors", or empty if there is none.
QString findingCountText(const Overview& overview, Severity severity);
/// That the run was emulated, the call that each thread was in when it ended, then the remarks on
/// the capture.
QStringList remarkLines(const Overview& overview);

}  // namespace bufscope
