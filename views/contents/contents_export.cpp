#include "views/contents/contents_export.h"

#include <QSaveFile>

#include "model/contents/npy.h"
#include "model/data/error.h"
#include "views/contents/picture_panes.h"

namespace bufscope {
namespace {

void saveBy(const QString& name, const std::function<bool(QSaveFile&)>& write) {
  QSaveFile file(name);
  if (!file.open(QIODevice::WriteOnly) || !write(file) || !file.commit())
    throw Error("cannot write " + name.toStdString() + ": " + file.errorString().toStdString());
}

}  // namespace

void saveNpy(const QString& file, const Contents& contents, const ValueType& type,
             const wire::KeptMemory& memory) {
  saveBy(file, [&](QSaveFile& output) {
    writeNpy(contents, type, memory, [&output](std::string_view bytes) {
      output.write(bytes.data(), static_cast<qint64>(bytes.size()));
    });
    return true;
  });
}

void savePng(const QString& file, const QImage& image) {
  saveBy(file, [&image](QSaveFile& output) { return image.save(&output, "PNG"); });
}

void savePng(const QString& file, const Contents& contents, const ValueType& type,
             const PictureShape& shape) {
  savePng(file, wholePicture(contents, type, shape));
}

}  // namespace bufscope
