#include "model/store/chunk_store.h"

#include "capture/wire/chunk_hash.h"
#include "model/database/packed.h"

namespace bufscope {

void ChunkStore::add(std::string_view chunk) {
  if (isFull_ || chunk.size() > wire::kChunkBytes) return;
  const std::string hash = wire::hashOfChunk(chunk);
  if (database_.value<bool>("SELECT 1 FROM contents WHERE hash = ?", Blob{hash})) return;
  const std::string packed = packBlob(chunk);
  isFull_ = limit_ != 0 && (stored_ += packed.size()) > limit_;
  if (!isFull_) database_.run("INSERT INTO contents VALUES(?, ?)", Blob{hash}, Blob{packed});
}

void ChunkStore::copyFrom(Database& other) {
  for (Rows rows = other.query("SELECT hash, bytes FROM contents"); rows.next();) {
    const auto hash = rows.take<std::string>();
    database_.run("INSERT OR IGNORE INTO contents VALUES(?, ?)", Blob{hash},
                  Blob{rows.take<std::string>()});
  }
}

}  // namespace bufscope
