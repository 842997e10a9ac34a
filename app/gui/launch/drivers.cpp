#include "app/gui/launch/drivers.h"

#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QStandardPaths>
#include <algorithm>
#include <array>

#include "app/gui/launch/inheritance.h"
#include "model/data/error.h"

namespace bufscope {
namespace {

constexpr const char* kVendorsFolder = "/etc/OpenCL/vendors";

/// A folder is the one form of OCL_ICD_VENDORS that every loader accepts, and older ones need the
/// final slash.
QString folderOfDriver(const QString& driver) {
  return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
         "/bufscope/drivers/" + driver + '/';
}

bool isInherited(const std::string& name) {
  const std::vector<std::string> entries = inheritedEnvironment();
  return std::any_of(entries.begin(), entries.end(), [prefix = name + '='](const auto& entry) {
    return entry.starts_with(prefix) && entry != prefix;
  });
}

}  // namespace

QStringList installedDrivers() {
  QStringList drivers;
  for (const QFileInfo& file : QDir(kVendorsFolder).entryInfoList({"*.icd"}, QDir::Files))
    drivers << file.completeBaseName();
  return drivers;
}

QString driverTitle(const QString& driver) {
  constexpr std::array<std::pair<const char*, const char*>, 8> kTitles{{{"pocl", "PoCL"},
                                                                        {"rusticl", "Rusticl"},
                                                                        {"mesa", "Mesa Clover"},
                                                                        {"nvidia", "NVIDIA"},
                                                                        {"intel", "Intel"},
                                                                        {"amdocl", "AMD"},
                                                                        {"mali", "Mali"},
                                                                        {"oclgrind", "Oclgrind"}}};
  for (const auto& [prefix, title] : kTitles)
    if (driver.startsWith(prefix, Qt::CaseInsensitive)) return title;
  return driver;
}

QStringList driverEnvironment(const QString& driver) {
  if (driver.isEmpty()) return {};
  QStringList entries{"OCL_ICD_VENDORS=" + folderOfDriver(driver)};
  if (isInherited("OCL_ICD_FILENAMES")) entries << "OCL_ICD_FILENAMES=";
  // Rusticl shows no device unless its driver is named. The GPUs come first, llvmpipe last.
  if (driver.startsWith("rusticl") && !isInherited("RUSTICL_ENABLE"))
    entries << "RUSTICL_ENABLE=v3d,panfrost,freedreno,asahi,radeonsi,iris,nouveau,llvmpipe"
            << "LP_CL=1";
  return entries;
}

void prepareDriver(const QString& driver) {
  if (driver.isEmpty()) return;
  const QString name = driver + ".icd";
  const QString original = QDir(kVendorsFolder).filePath(name);
  if (!QFile::exists(original))
    throw Error("The driver " + original.toStdString() + " is not installed. Choose another.");
  const QString link = folderOfDriver(driver) + name;
  QDir().mkpath(folderOfDriver(driver));
  QFile::link(original, link);
  if (!QFile::exists(link))
    throw Error("Choosing a driver needs " + link.toStdString() + ", which cannot be written.");
}

}  // namespace bufscope
