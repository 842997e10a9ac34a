#pragma once

#include <QList>

#include "app/gui/launch/launch.h"

namespace bufscope {

struct Example {
  struct Variant {
    QString title;
    QString effect;
    Launch launch;
  };

  QString name;
  QString description;
  QList<Variant> variants;
};

/// Those that need no board and lie beside this program or in ../lib/bufscope/examples.
QList<Example> installedExamples();

}  // namespace bufscope
