#include "model/kernels/build_input.h"

#include "capture/wire/encoding.h"

namespace bufscope {

using wire::ProgramPart;

void appendPart(std::string& input, ProgramPart part, std::string_view text) {
  appendNumber(input, part);
  appendText(input, text);
}

std::vector<BuildUnit> unitsOf(std::string_view input) {
  std::vector<BuildUnit> units;
  for (wire::ByteReader in(input); !in.atEnd() && !in.failed();) {
    const auto part = static_cast<ProgramPart>(in.varint());
    const std::string_view text = readText(in);
    if (part == ProgramPart::Source || part == ProgramPart::Il)
      units.push_back({part == ProgramPart::Il, text});
    if (units.empty()) continue;
    BuildUnit& unit = units.back();
    if (part == ProgramPart::Options) unit.options = text;
    if (part == ProgramPart::Directory) unit.directory = text;
    if (part == ProgramPart::Device) unit.devices.push_back(text);
    if (part == ProgramPart::FilePath || part == ProgramPart::HeaderName)
      unit.files.push_back({text, part == ProgramPart::HeaderName});
    if (part == ProgramPart::Contents && !unit.files.empty()) unit.files.back().contents = text;
  }
  return units;
}

}  // namespace bufscope
