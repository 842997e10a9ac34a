#pragma once

#include <QImage>
#include <QString>

#include "model/contents/picture.h"

// Each replaces the file only once all is written, and throws Error.
namespace bufscope {

void saveNpy(const QString& file, const Contents& contents, const ValueType& type,
             const wire::KeptMemory& memory);
void savePng(const QString& file, const QImage& image);
/// Of contents that are in memory.
void savePng(const QString& file, const Contents& contents, const ValueType& type,
             const PictureShape& shape);

}  // namespace bufscope
