// usage: make_seeds FOLDER CAPTURE_OR_SESSION...
// Writes first inputs for the entry points stream, snapshots and handshake into those folders of
// FOLDER.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "capture/link/message.h"
#include "capture/link/tls.h"
#include "capture/wire/handshake.h"
#include "capture/wire/packing.h"
#include "model/database/sqlite.h"
#include "model/programs/program_filter.h"
#include "model/remote/bundle.h"
#include "tests/fuzz/records.h"

namespace {

using namespace bufscope;

void writeSeed(const std::filesystem::path& file, std::string_view bytes) {
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file) << bytes;
}

/// As a session has them, with their kernels' types and source.
std::string withCode(const fuzz::Records& records) {
  fuzz::Records all;
  ProgramFilter filter({findHelper("bufscope-kernels")});
  for (const std::string& frame : filter.filter(fuzz::frameOf(records)))
    std::ranges::move(fuzz::recordsOfPlain(wire::unpackFrame(frame).value_or("")),
                      std::back_inserter(all));
  return fuzz::plainOf(all);
}

fuzz::Records recordsIn(const std::filesystem::path& file) {
  if (file.extension() == ".raw") {
    std::ostringstream bytes;
    bytes << std::ifstream(file).rdbuf();
    return fuzz::recordsOfCapture(bytes.str());
  }
  fuzz::Records all;
  Database session(file, Database::Mode::Read);
  for (Rows rows = session.query("SELECT frame FROM stream ORDER BY id"); rows.next();)
    std::ranges::move(
        fuzz::recordsOfPlain(wire::unpackFrame(rows.take<std::string>()).value_or("")),
        std::back_inserter(all));
  return all;
}

void writeHandshakeSeeds(const std::filesystem::path& folder) {
  using link::Type;
  const std::string hello =
      link::encode({Type::Hello, link::kMagic, link::kVersion, BUFSCOPE_VERSION});
  std::string clientHello;
  std::string serverHello;
  std::string none;
  link::Tls(link::Role::Inspector, "guess", clientHello).receive({}, none);
  link::Tls(link::Role::Board, "guess", serverHello).receive(clientHello, none);
  writeSeed(folder / "inspector", hello + clientHello);
  writeSeed(folder / "board", hello + serverHello);
  writeSeed(folder / "plain", hello + link::encode({Type::Start, 1, link::kEmulate}));
  writeSeed(folder / "later", link::encode({Type::Hello, link::kMagic, link::kVersion + 1, "9.0"}));
  const wire::Hello agent;
  writeSeed(folder / "agent", {reinterpret_cast<const char*>(&agent), sizeof agent});
}

}  // namespace

int main(int argc, char** argv) {
  constexpr std::size_t kMostRecords = 1000;
  if (argc < 2) return 2;
  const std::filesystem::path folder = argv[1];
  writeHandshakeSeeds(folder / "handshake");
  for (const std::filesystem::path capture : std::span(argv + 2, argv + argc)) {
    fuzz::Records records = recordsIn(capture);
    // A find gets committed, so it must tell nothing of this machine.
    for (fuzz::OwnedRecord& record : records) {
      const wire::Kind kind = record.kind;
      if (kind == wire::Kind::RunStart) record.text = std::string("host\0/home\0app", 14);
      if (kind == wire::Kind::ProcessStart || kind == wire::Kind::Module)
        record.text = record.text.substr(record.text.rfind('/') + 1);
    }
    // The end has the exit and the probe's result.
    if (records.size() > kMostRecords)
      records.erase(records.begin() + kMostRecords - 10, records.end() - 10);
    if (std::ranges::count(records, wire::Kind::Snapshot, &fuzz::OwnedRecord::kind) != 0)
      writeSeed(folder / "snapshots" / capture.stem(), withCode(records));
    else
      writeSeed(folder / "stream" / capture.stem(), fuzz::plainOf(records));
  }
}
