#include "model/store/row_batch.h"

namespace bufscope {

void RowBatch::flush() {
  if (values_.empty()) return;
  database_.jobs().post([this, columns = columns_,
                         values = values_] { database_.replaceRows(table_, columns, values); },
                        values_.size() * sizeof(std::int64_t));
  values_.clear();
}

}  // namespace bufscope
