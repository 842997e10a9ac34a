#include "capture/wire/operands.h"

#include <gtest/gtest.h>

namespace bufscope::wire {
namespace {

struct CallInputs {
  CallInputs& with(Field field, std::initializer_list<std::uint64_t> list) {
    fields.insert(fields.end(), list.size(), field);
    values.insert(values.end(), list);
    return *this;
  }
  Record view() const { return {.fields = fields, .values = values}; }

  std::vector<Field> fields;
  std::vector<std::uint64_t> values;
};

TEST(Operands, ACopyToAnImageCountsTheBufferInItsElements) {
  CallInputs copy;
  copy.with(Field::Source, {1}).with(Field::Destination, {2}).with(Field::SourceOffset, {8});
  copy.with(Field::DestinationOffset, {1, 2, 0}).with(Field::Size, {3, 2, 1});
  const auto layoutOf = [](std::uint64_t handle) {
    return handle == 1 ? Layout{100} : Layout{0, 4, 64, 640};
  };
  const Record inputs = copy.view();
  std::vector<std::pair<Role, Box>> touched;
  forEachOperand(Api::clEnqueueCopyBufferToImage, inputs, [&](const Operand& operand) {
    touched.emplace_back(operand.role, bytesOf(inputs, *operand.part, layoutOf(operand.name),
                                               unitOf(inputs, layoutOf)));
  });
  const decltype(touched) expected{{Role::Reads, {108, 24}},
                                   {Role::Writes, {132, 12, 2, 64, 1, 640}}};
  EXPECT_EQ(touched, expected);
}

TEST(Operands, PitchesOfZeroLeaveNoGaps) {
  CallInputs read;
  read.with(Field::SourceOffset, {1, 1, 1}).with(Field::Size, {4, 3, 2});
  read.with(Field::SourceRowPitch, {0}).with(Field::SourceSlicePitch, {0});
  EXPECT_EQ(bytesOf(read.view(), kSource, {}, 1), (Box{17, 4, 3, 4, 2, 12}));
}

TEST(Operands, ConstSvmBlamesNeitherTheKernelNorTheHost) {
  const KernelRole svm = kernelRole(ArgumentUse::Reads, true, false);
  EXPECT_EQ(svm.promised, Role::Reads);
  EXPECT_EQ(svm.possible, Role::MayWrite);
  EXPECT_EQ(kernelRole(ArgumentUse::Reads, false, false).possible, Role::Reads);
}

}  // namespace
}  // namespace bufscope::wire
