#include "capture/serve/tcp_serving.h"

#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "capture/link/address.h"
#include "capture/link/token.h"
#include "capture/posix/spawn.h"
#include "capture/target/diagnosis.h"

namespace bufscope::serve {
namespace {

posix::Descriptor listenOn(const link::Address& address) {
  const link::Resolved found = link::resolve(address);
  // A name may also have addresses of a family that this kernel lacks.
  for (const addrinfo* each = found.get(); each != nullptr; each = each->ai_next) {
    posix::Descriptor listener(
        socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int on = 1;
    if (listener && setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listener.get(), each->ai_addr, each->ai_addrlen) == 0 &&
        listen(listener.get(), SOMAXCONN) == 0)
      return listener;
    if (errno == EADDRINUSE) break;
  }
  posix::throwErrno("cannot listen on " + address.text());
}

/// Where another machine is likely to reach a listener on every interface.
std::string outwardHost() {
  std::string host = "127.0.0.1";
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return host;
  for (const ifaddrs* each = all; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET ||
        (each->ifa_flags & (IFF_LOOPBACK | IFF_RUNNING)) != IFF_RUNNING)
      continue;
    host = link::addressOf(each->ifa_addr, sizeof(sockaddr_in)).host;
    break;
  }
  freeifaddrs(all);
  return host;
}

void createTokenFile(const std::string& file) {
  const posix::Descriptor output(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!output || !posix::writeAll(output.get(), link::makeToken() + "\n"))
    posix::throwErrno("cannot write the token file " + file);
}

}  // namespace

int serveOnTcp(ServeOptions options, const std::string& address, const std::string& tokenFile) {
  target::requireRunnable(options.capture.command.front());
  posix::Descriptor listener = listenOn(link::parseAddress(address));
  if (!tokenFile.empty() && access(tokenFile.c_str(), F_OK) != 0) createTokenFile(tokenFile);
  options.token = link::findToken(tokenFile);
  unsetenv(link::kTokenVariable);  // The program might log its environment.
  // A token that the user chose is not shown.
  const bool isChosen = !options.token.empty();
  if (!isChosen) options.token = link::makeToken();

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  getsockname(listener.get(), reinterpret_cast<sockaddr*>(&storage), &size);
  link::Address bound = link::addressOf(reinterpret_cast<sockaddr*>(&storage), size);
  std::string text = "bufscope-target: listening on " + bound.text() + ". On the desktop, ";
  const bool isLoopback = bound.host.starts_with("127.") || bound.host == "::1";
  if (bound.host == "0.0.0.0" || bound.host == "::") bound.host = outwardHost();
  text += !tokenFile.empty() ? "with a copy of the token file, "
          : isChosen         ? std::string("with the same ") + link::kTokenVariable + ", "
                             : "";
  text += "type:\n\n  ";
  if (!isChosen) text += link::kTokenVariable + ("=" + options.token) + " ";
  text += "bufscope run --connect " + posix::shellWord(bound.text());
  if (!tokenFile.empty()) text += " --token-file " + posix::shellWord(tokenFile);
  text += isLoopback
              ? "\n\nOnly this machine can connect. From another, first run `ssh -L " + bound.port +
                    ":" + bound.text() + " BOARD`, or give --listen 0.0.0.0 here.\n"
              : "\n";
  // Only once signals are taken, since whoever reads this may send one.
  Server server(options, std::move(listener));
  posix::writeAll(STDOUT_FILENO, text);
  return server.serve();
}

}  // namespace bufscope::serve
