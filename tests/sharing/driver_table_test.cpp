#include "model/sharing/driver_table.h"

#include <gtest/gtest.h>

namespace bufscope {
namespace {

constexpr wire::MemoryTraits kArray{wire::kUseHostPointer, false, 8192, 0x10000};
constexpr wire::MemoryTraits kRaggedArray{wire::kUseHostPointer, false, 8196, 0x10000};
constexpr wire::MemoryTraits kAllocated{wire::kAllocHostPointer, false, 8192};

Verdict listed(const DeviceInfo& device, const wire::MemoryTraits& traits) {
  const KnownDriver* driver = findDriver(device);
  return driver != nullptr ? driver->verdictOn(traits) : Verdict::Unknown;
}

TEST(DriverTable, GoesByThePlatformBeforeTheDevicesName) {
  const DeviceInfo vendor{{}, "Mali-G610 r0p0", "ARM Platform", "3.0"};
  const DeviceInfo mesa{{}, "Mali-G610 (Panfrost)", "rusticl", "24.2.8-1"};
  EXPECT_EQ(listed(vendor, kAllocated), Verdict::Yes);
  EXPECT_EQ(listed(vendor, kArray), Verdict::No);
  EXPECT_EQ(listed(mesa, kAllocated), Verdict::No);
}

TEST(DriverTable, ComparesVersionsAsNumbers) {
  EXPECT_EQ(listed({{}, "V3D 7.1", "RustiCL", "24.1.7"}, kAllocated), Verdict::Yes);
  EXPECT_EQ(listed({{}, "V3D 7.1", "RustiCL", "24.10.0"}, kAllocated), Verdict::No);
  EXPECT_EQ(listed({{}, "V3D 7.1", "RustiCL", "nonsense"}, kAllocated), Verdict::Unknown);
}

TEST(DriverTable, KnowsWhatAlignmentIntegratedIntelGpusNeed) {
  DeviceInfo intel{{}, "Intel(R) Iris(R) Xe Graphics", "Intel(R) OpenCL Graphics", "24.35", true};
  EXPECT_EQ(listed(intel, kArray), Verdict::Yes);
  EXPECT_EQ(listed(intel, kRaggedArray), Verdict::No);
  intel.reportsUnifiedMemory = false;
  EXPECT_EQ(listed(intel, kArray), Verdict::No);
}

TEST(DriverTable, KnowsIntelByItsOlderNameToo) {
  EXPECT_EQ(listed({{}, "UHD Graphics 630", "Intel(R) OpenCL HD Graphics", "22.43", true}, kArray),
            Verdict::Yes);
}

TEST(DriverTable, VivanteNeedsAddressAndSizeAligned) {
  const DeviceInfo vivante{{}, "GC7000L", "Vivante OpenCL Platform", "OpenCL 3.0 V6.4.11"};
  EXPECT_EQ(listed(vivante, kArray), Verdict::Yes);
  EXPECT_EQ(listed(vivante, kRaggedArray), Verdict::No);
}

TEST(DriverTable, SaysNothingOfAVendorsFlags) {
  const DeviceInfo intel{{}, "Arc", "Intel(R) OpenCL Graphics", "24.35"};
  EXPECT_EQ(listed(intel, {wire::kUseHostPointer | 1 << 20, false, 8192, 0x10000}),
            Verdict::Unknown);
}

}  // namespace
}  // namespace bufscope
