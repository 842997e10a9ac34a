#pragma once

#include <QStringList>

// A driver is known by the name of its file in /etc/OpenCL/vendors, without ".icd".
namespace bufscope {

QStringList installedDrivers();
/// "PoCL" for "pocl".
QString driverTitle(const QString& driver);

/// The "NAME=value" that leave a program with only this driver, and make it show its devices.
QStringList driverEnvironment(const QString& driver);
/// Makes the folder that driverEnvironment() names. Throws Error.
void prepareDriver(const QString& driver);

}  // namespace bufscope
