#include "model/data/unicode.h"

#include <gtest/gtest.h>

namespace bufscope::test {
namespace {

using namespace std::string_literals;

TEST(TextEncoding, ConvertsUtf16OfEitherOrderBothWays) {
  for (const std::string& bytes :
       {"\xff\xfez\0\xac\x20\x3d\xd8\x00\xde"s, "\xfe\xff\0z\x20\xac\xd8\x3d\xde\x00"s}) {
    const TextEncoding encoding(bytes);
    ASSERT_EQ(encoding.markLength(), 2);
    EXPECT_EQ(encoding.toUtf8(bytes.substr(2)), "z€😀");
    EXPECT_EQ(encoding.fromUtf8("z€😀"), bytes.substr(2));
    EXPECT_EQ(encoding.fromUtf8("z"), bytes.substr(2, 2));
    EXPECT_EQ(encoding.toUtf8(""), "");
  }
}

TEST(TextEncoding, RefusesWhatUtf16CannotHold) {
  const TextEncoding encoding("\xff\xfe");
  EXPECT_FALSE(encoding.toUtf8("z\0z"s));
  EXPECT_FALSE(encoding.toUtf8("\x3d\xd8z\0"s));
  EXPECT_FALSE(encoding.fromUtf8("\xb5s"));
}

TEST(TextEncoding, LeavesAllElseAsItIs) {
  EXPECT_EQ(TextEncoding("\xef\xbb\xbfz").markLength(), 3);
  for (const std::string& bytes : {""s, "# \xb5s"s, "+/v8"s, "\xff\xfe\0\0"s}) {
    EXPECT_EQ(TextEncoding(bytes).markLength(), 0);
    EXPECT_EQ(TextEncoding(bytes).toUtf8(bytes), bytes);
  }
}

}  // namespace
}  // namespace bufscope::test
