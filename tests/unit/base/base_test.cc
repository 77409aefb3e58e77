#include <gtest/gtest.h>

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"

namespace slurmlens {
namespace {

template <typename Output>
using Cases = std::initializer_list<std::pair<std::string_view, Output>>;

TEST(Text, SplitDropsEmptyPieces) {
  EXPECT_EQ(Join(Split(",a,,b,", ","), "|"), "a|b");
  EXPECT_EQ(Join(Split("a, b", ", "), "|"), "a|b");
  EXPECT_TRUE(Split("", ",").empty());
}

TEST(Text, ANumberIsTheWholeTextAndFitsItsType) {
  EXPECT_EQ(ParseNumber<uint8_t>("255"), 255);
  for (const std::string_view text : {"", "256", "-1", "+1", " 1", "1 ", "1x"}) {
    EXPECT_FALSE(ParseNumber<uint8_t>(text)) << text;
  }
}

TEST(Text, NaturalOrderComparesRunsOfDigitsByValue) {
  const std::vector<std::string_view> names = {
      "", "gpu", "gpu01", "gpu1", "gpu1a", "gpu9", "gpu10", "gpu99999999999999999999999", "h1"};
  for (size_t i = 0; i < names.size(); ++i) {
    for (size_t j = 0; j < names.size(); ++j) {
      EXPECT_EQ(NaturalLess(names[i], names[j]), i < j) << names[i] << " and " << names[j];
    }
  }
}

TEST(Units, SizeSuffixesArePowersOf1024) {
  for (const auto& [text, bytes] : Cases<uint64_t>{{"1.50T", 1536 * (1024 * kMiB)},
                                                   {"75512.50G", 151025 * (512 * kMiB)},
                                                   {"500M", 500 * kMiB},
                                                   {"1K", 1024},
                                                   {"2gb", 2048 * kMiB},
                                                   {"2GiB", 2048 * kMiB},
                                                   {"3", 3 * kMiB},
                                                   {"0", 0}}) {
    EXPECT_EQ(ParseScaled(text, kMiB), bytes) << text;
  }
}

TEST(Units, WordsAndGpuModelsAreNotSizes) {
  for (const std::string_view text :
       {"", "G", "-1", "1e3", "1.2.3", "UNLIMITED", "2080ti", "1g.10gb", "p100", "99999999P"}) {
    EXPECT_FALSE(ParseScaled(text)) << text;
  }
}

TEST(Units, TimeLimitsAreReadAsSlurmReadsThem) {
  for (const auto& [text, seconds] : Cases<uint32_t>{{"30", 1800},
                                                     {"30:00", 1800},
                                                     {"1:00:00", 3600},
                                                     {"1-2", 93600},
                                                     {"1-2:30", 95400},
                                                     {"7-00:00:00", 604800}}) {
    EXPECT_EQ(ParseTimeLimit(text), seconds) << text;
  }
}

TEST(Units, TimeLimitsThatAreWordsHaveNoNumber) {
  for (const std::string_view text :
       {"UNLIMITED", "Partition_Limit", "NOT_SET", "INVALID", "", "1:2:3:4", "1-", "99999-0"}) {
    EXPECT_FALSE(ParseTimeLimit(text)) << text;
  }
}

TEST(Units, APeriodIsFromAMillisecondToAYear) {
  EXPECT_EQ(ParsePeriod("30"), std::chrono::seconds(30));
  EXPECT_EQ(ParsePeriod("1.5h"), std::chrono::minutes(90));
  EXPECT_EQ(ParsePeriod("100ms"), std::chrono::milliseconds(100));
  for (const std::string_view text : {"", "0", "-5s", "10us", "inf", "9000h", "soon"}) {
    EXPECT_FALSE(ParsePeriod(text)) << text;
  }
}

TEST(Units, BytesAreShownRoundedDown) {
  EXPECT_EQ(FormatBytes(1023), "1023");
  EXPECT_EQ(FormatBytes(500 * kMiB), "500M");
  EXPECT_EQ(FormatBytes(2048 * kMiB - 1), "1.9G");
}

TEST(Units, DurationsShowTheirTwoLargestUnits) {
  EXPECT_EQ(FormatSeconds(45), "45s");
  EXPECT_EQ(FormatSeconds(200), "3m 20s");
  EXPECT_EQ(FormatSeconds(3600), "1h");
  EXPECT_EQ(FormatSeconds(2 * 86400 + 4 * 3600 + 59), "2d 4h");
}

TEST(Units, TimesAreRfc3339InUtc) { EXPECT_EQ(FormatUnixTime(1709210096), "2024-02-29T12:34:56Z"); }

TEST(Utf8, WellFormedTextIsLeftAlone) {
  constexpr std::string_view kText = "café 日本 \U0010ffff";
  EXPECT_TRUE(IsValidUtf8(kText));
  EXPECT_EQ(ToText(kText), kText);
}

TEST(Utf8, AMalformedCharacterIsReplaced) {
  // Stray, overlong, a surrogate, beyond U+10FFFF, cut short.
  for (const std::string_view bytes : {"\x80", "\xff", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80",
                                       "\xf4\x90\x80\x80", "\xe6\x97"}) {
    EXPECT_FALSE(IsValidUtf8(bytes));
    EXPECT_EQ(ToText("<" + std::string(bytes) + ">"), "<\ufffd>");
    EXPECT_EQ(ToText("<" + std::string(bytes)), "<\ufffd");
  }
}

TEST(Utf8, OnlyALeadingByteOrderMarkIsDropped) { EXPECT_EQ(ToText("\ufeffa\ufeffb"), "a\ufeffb"); }

TEST(Utf8, PiecesMayEndWithinACharacter) {
  constexpr std::string_view kBytes = "\ufeffé日\U0010ffff\xff!\xe6\x97";
  for (size_t size = 1; size <= kBytes.size(); ++size) {
    std::string text;
    TextDecoder decoder([&](std::string_view piece) { text += piece; });
    for (size_t at = 0; at < kBytes.size(); at += size) decoder.Feed(kBytes.substr(at, size));
    decoder.Finish();
    EXPECT_EQ(text, "é日\U0010ffff\ufffd!\ufffd") << size;
  }
}

TEST(Utf8, TruncationSplitsNoCharacter) {
  EXPECT_EQ(Truncate("a日b", 3), "a");
  EXPECT_EQ(Truncate("a日b", 4), "a日");
  EXPECT_EQ(Truncate("日", 2), "");
}

TEST(Utf8, PrintableTextCannotSteerATerminal) {
  EXPECT_EQ(Printable("a\nb\x1b[2J\xc2\x9b é"), "a\\nb\\x1b[2J\\u009b é");
  EXPECT_EQ(Printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
}

TEST(Utf8, AQuoteIsShortAndValidWhereverItIsCut) {
  std::string text = "x";
  for (int i = 0; i < 1000; ++i) text += "日";
  EXPECT_LT(Quoted(text).size(), 200U);
  EXPECT_TRUE(IsValidUtf8(Quoted(text)));
}

}  // namespace
}  // namespace slurmlens
