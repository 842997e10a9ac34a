#include "app/gui/session_file.h"

#include "model/data/error.h"

namespace bufscope {

std::shared_ptr<Session> SessionFile::open() const {
  std::shared_ptr<Session> session(new Session(path),
                                   [kept = owner](const Session* closed) { delete closed; });
  const Summary found = session->summary();
  if (found.calls != summary.calls || found.duration != summary.duration)
    throw Error(path.string() + " has been replaced since it was opened");
  return session;
}

}  // namespace bufscope
