#include "model/database/packed.h"

#include <zstd.h>

#include <memory>

#include "model/database/sqlite.h"

namespace bufscope {
namespace {

constexpr char kPlain = 0;
constexpr char kCompressed = 1;
constexpr std::size_t kWorthCompressing = 256;

}  // namespace

void refuseDamagedBlob() { throw Damaged("the session's timeline is damaged"); }

std::string packBlob(std::string_view plain) {
  if (plain.size() < kWorthCompressing) return kPlain + std::string(plain);
  thread_local const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> compressor(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  std::string packed(1 + ZSTD_compressBound(plain.size()), kCompressed);
  const std::size_t size = ZSTD_compressCCtx(compressor.get(), &packed[1], packed.size() - 1,
                                             plain.data(), plain.size(), 1);
  if (ZSTD_isError(size) != 0) return kPlain + std::string(plain);
  packed.resize(1 + size);
  return packed;
}

std::string_view unpackBlob(std::string_view stored, std::span<char> room) {
  if (stored.empty()) refuseDamagedBlob();
  if (stored[0] != kCompressed) return stored.substr(1);
  thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> decompressor(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  const std::size_t size = ZSTD_decompressDCtx(decompressor.get(), room.data(), room.size(),
                                               stored.data() + 1, stored.size() - 1);
  if (ZSTD_isError(size) != 0) refuseDamagedBlob();
  return {room.data(), size};
}

}  // namespace bufscope
