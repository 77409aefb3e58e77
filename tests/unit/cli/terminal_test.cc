#include "terminal/terminal.h"

#include <gtest/gtest.h>

#include "terminal/table.h"

namespace slurmlens::cli {
namespace {

TEST(StyledText, ControlCharactersAreSpelledOut) {
  const Text text("a\x1b[2J\n\u202e");  // NOLINT(misc-misleading-bidirectional)
  EXPECT_EQ(text.Render({.color = true}), "a\\x1b[2J\\n\\u202e");
  EXPECT_EQ(text.width(), 16);
}

TEST(StyledText, WidthCountsCells) {
  EXPECT_EQ(Text("学習").width(), 4);
  EXPECT_EQ(Text("cafe\u0301").width(), 4);
  EXPECT_EQ(Text("学習").Start(3).Render({}), "学");
}

TEST(StyledText, ColourIsOnlySentWhereItIsWanted) {
  const Text text = Text("up", Color::kGreen) + " now  ";
  EXPECT_EQ(text.Render({.color = true}), "\x1b[32mup\x1b[0m now");
  EXPECT_EQ(text.Render({}), "up now");
}

TEST(StyledText, WhatIsClippedSaysSo) {
  const Text text = Text("ab", Color::kRed) + "cde";
  EXPECT_EQ(text.Clipped(5, {}).Render({}), "abcde");
  EXPECT_EQ(text.Clipped(4, {}).Render({}), "abc+");
  EXPECT_EQ(text.Clipped(2, {.unicode = true}).Render({}), "a…");
  EXPECT_EQ(text.Clipped(0, {}).Render({}), "");
}

TEST(StyledText, LinesBreakAtSpacesOrElseWithinAWord) {
  EXPECT_EQ(Render(Text("one two threefold").Wrapped(7), {}), "one two\nthreefo\nld\n");
}

TEST(StyledText, ProseIsWrappedOnlyForATerminal) {
  EXPECT_EQ(Render(Wrap("- ", "one two three", 2, {.width = 9}), {}), "- one two\n  three\n");
  EXPECT_EQ(Render(Wrap("- ", "one two three", 2, {}), {}), "- one two three\n");
}

std::string Drawn(std::vector<Column> columns, std::vector<Text> row, size_t width) {
  Table table(std::move(columns));
  table.Add(std::move(row));
  return Render(table.Draw({.width = width}), {});
}

TEST(Table, NumbersAlignRightAndTextLeft) {
  EXPECT_EQ(Drawn({Fixed("ID"), Number("GPUS"), Fixed("NAME")}, {"学習", "8", ""}, SIZE_MAX),
            "ID    GPUS  NAME\n"
            "学習     8\n");
}

TEST(Table, TheWidestElasticColumnGivesWayFirst) {
  EXPECT_EQ(Drawn({Fixed("ID"), Elastic("USER"), Elastic("NAME")},
                  {"123456789012", "bartholomew", "a-very-long-job-name"}, 40),
            "ID            USER         NAME\n"
            "123456789012  bartholomew  a-very-long-+\n");
}

TEST(Table, ANoteThatDoesNotFitHasUpToFourLines) {
  EXPECT_EQ(Drawn({Fixed("ID"), Note("WHY")}, {"7", "node down"}, 13), "ID  WHY\n7   node down\n");
  EXPECT_EQ(Drawn({Fixed("ID"), Note("WHY")}, {"7", "node down"}, 12), "ID  WHY\n7\n  node down\n");
  EXPECT_EQ(Drawn({Fixed("ID"), Note("WHY")}, {"7", "first second third fourth fifth"}, 10),
            "ID  WHY\n7\n  first\n  second\n  third\n  fourth +\n");
}

TEST(Bar, IsEmptyOrFullOnlyIfThatIsExact) {
  const auto bar = [](uint64_t part, uint64_t whole) {
    return Bar(part, whole, {.width = 80}).Render({});
  };
  EXPECT_EQ(bar(0, 1000), "....");
  EXPECT_EQ(bar(1, 1000), "#...");
  EXPECT_EQ(bar(999, 1000), "###.");
  EXPECT_EQ(bar(1000, 1000), "####");
  EXPECT_EQ(bar(0, 0), "....");
}

TEST(Complain, SpellsOutControlCharacters) {
  testing::internal::CaptureStderr();
  Warn({"a\x1b]0;b\a"});
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "slurmlens: warning: a\\x1b]0;b\\x07\n");
}

}  // namespace
}  // namespace slurmlens::cli
