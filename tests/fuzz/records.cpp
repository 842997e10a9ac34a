#include "tests/fuzz/records.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "capture/wire/api.h"
#include "capture/wire/frame_codec.h"
#include "capture/wire/stream_format.h"
#include "model/stream/frames.h"

namespace bufscope::fuzz {
namespace {

std::uint64_t edgeValue(std::mt19937_64& random) {
  if (random() % 2 == 0) return random() % 8;
  constexpr std::array kBits{12, 20, 31, 32, 61, 62, 63};
  const std::uint64_t power = random() % 4 == 0 ? 0 : 1ULL << kBits[random() % kBits.size()];
  return power + random() % 3 - 1;
}

void mutateField(OwnedRecord& record, const OwnedRecord& other, std::mt19937_64& random) {
  const bool adds = record.fields.empty() || random() % 4 == 0;
  if (adds) {
    const bool borrows = !other.fields.empty() && random() % 2 == 0;
    record.fields.push_back(borrows ? other.fields[random() % other.fields.size()]
                                    : static_cast<wire::Field>(random() % 64));
    record.values.push_back(0);
  }
  const std::size_t index = adds ? record.fields.size() - 1 : random() % record.fields.size();
  const auto like = std::ranges::find(other.fields, record.fields[index]);
  std::uint64_t& value = record.values[index];
  if (like != other.fields.end() && random() % 4 != 0)
    value = other.values[like - other.fields.begin()];
  else if (random() % 8 == 0)
    record.fields[index] = static_cast<wire::Field>(random());
  else if (random() % 4 == 0)
    value ^= 1ULL << random() % 16;
  else
    value = edgeValue(random);
}

}  // namespace

Records recordsOfPlain(std::string_view plain) {
  Records records;
  wire::FrameDecoder decoder(plain);
  for (wire::Record record; decoder.next(record);)
    records.push_back({record.kind,
                       record.process,
                       {record.fields.begin(), record.fields.end()},
                       {record.values.begin(), record.values.end()},
                       std::string(record.text),
                       record.thread,
                       record.code,
                       record.stack,
                       record.time});
  return records;
}

Records recordsOfCapture(std::string_view capture) {
  FrameReader reader(
      [&capture](void* into, std::size_t size) {
        size = capture.copy(static_cast<char*>(into), size);
        capture.remove_prefix(size);
        return size;
      },
      "the capture");
  Records records;
  while (const auto frame = reader.next())
    std::ranges::move(recordsOfPlain(wire::unpackFrame(*frame).value_or("")),
                      std::back_inserter(records));
  return records;
}

std::string plainOf(const Records& records) {
  wire::FrameEncoder encoder;
  for (const OwnedRecord& each : records)
    encoder.add({each.kind, each.code, each.process, each.thread, each.stack, each.time,
                 each.fields, each.values, each.text});
  return encoder.take();
}

std::string frameOf(const Records& records) {
  return std::string(wire::FramePacker().pack(plainOf(records)));
}

std::string captureOf(const std::vector<std::string>& plainFrames) {
  const wire::StreamHeader header;
  std::string capture(reinterpret_cast<const char*>(&header), sizeof header);
  wire::FramePacker packer;
  for (const std::string& plain : plainFrames) capture += packer.pack(plain);
  return capture;
}

void mutate(Records& records, std::mt19937_64& random) {
  if (records.empty()) records.emplace_back();
  const auto anywhere = [&] { return records.begin() + random() % records.size(); };
  const auto chosen = anywhere();
  const auto runEnd = chosen + std::min<std::size_t>(1 + random() % 6, records.end() - chosen);
  const OwnedRecord other = *anywhere();
  switch (random() % 16) {
    case 0:
      records.erase(chosen, runEnd);
      break;
    case 1:
    case 2: {
      const Records run(chosen, runEnd);
      records.insert(anywhere(), run.begin(), run.end());
      break;
    }
    case 3:
      std::iter_swap(chosen, anywhere());
      break;
    case 4:
      chosen->kind = static_cast<wire::Kind>(random() % 40);
      break;
    case 5:
    case 6:
      chosen->code = static_cast<std::uint16_t>(random() % (wire::kApiLimit + 2));
      break;
    case 7:
      (random() % 4 == 0 ? chosen->process : chosen->thread) = random() % 3;
      break;
    case 8:
      chosen->time = random() % 2 == 0 ? other.time : edgeValue(random);
      break;
    case 9:
      chosen->text = random() % 2 == 0 ? other.text : std::string(random() % 4, '\0');
      break;
    default:
      mutateField(*chosen, other, random);
  }
}

}  // namespace bufscope::fuzz
