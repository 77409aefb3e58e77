#include "input/past_time.h"

#include <gtest/gtest.h>

#include "base/units.h"
#include "time_zone.h"

namespace slurmlens::cli {
namespace {

// 2027-03-29T10:00:00Z, noon on the day after the clocks went forward.
constexpr int64_t kNoon = 1806314400;

std::string InUtc(std::string_view text) {
  test::UseCentralEuropeanTime();
  const std::optional<int64_t> time = ParsePastTime(text, kNoon);
  return time ? FormatUnixTime(*time) : "none";
}

TEST(PastTime, AnAgeCountsBackFromNow) {
  EXPECT_EQ(InUtc("now"), "2027-03-29T10:00:00Z");
  EXPECT_EQ(InUtc("0s"), "2027-03-29T10:00:00Z");
  for (const char* text : {"90m", "1h30m", "1.5h", "90 Minutes ago", "now-90min", " 5400sec "})
    EXPECT_EQ(InUtc(text), "2027-03-29T08:30:00Z") << text;
  for (const char* text : {"2w", "14d", "now-14days", "336hours", "13d24h"})
    EXPECT_EQ(InUtc(text), "2027-03-15T10:00:00Z") << text;
  EXPECT_EQ(InUtc("400d"), "2026-02-22T10:00:00Z");
}

TEST(PastTime, StaysWithinWhatARequestCanHold) {
  for (const char* text : {"4294967295weeks", "1970-01-01", "1027-01-05T18:00:00Z"})
    EXPECT_EQ(InUtc(text), "1970-01-01T00:00:00Z") << text;
  EXPECT_EQ(InUtc("9999-12-31T23:00:00-05:00"), "9999-12-31T23:59:59Z");
}

TEST(PastTime, DaysStartAtTheLocalMidnight) {
  EXPECT_EQ(InUtc("today"), "2027-03-28T22:00:00Z");
  EXPECT_EQ(InUtc("midnight"), "2027-03-28T22:00:00Z");
  EXPECT_EQ(InUtc("Yesterday"), "2027-03-27T23:00:00Z");
  EXPECT_EQ(InUtc("2027-01-05"), "2027-01-04T23:00:00Z");
}

TEST(PastTime, ATimeOfDayIsTheLastThatHasPassed) {
  EXPECT_EQ(InUtc("12:00"), "2027-03-29T10:00:00Z");
  EXPECT_EQ(InUtc("12:00:01"), "2027-03-28T10:00:01Z");
}

TEST(PastTime, ADateIsLocalUnlessItHasAZone) {
  for (const char* text : {"2027-01-05T18:00", "2027-01-05 18:00:00", "2027-01-05t17:00:00z",
                           "2027-01-05T22:30:00+05:30"})
    EXPECT_EQ(InUtc(text), "2027-01-05T17:00:00Z") << text;
}

TEST(PastTime, OtherTextIsNone) {
  for (const char* text : {"", "soon", "2027", "1h30", "h", "-1h", "2 months", "25:00",
                           "2027-02-30", "1969-12-31", "2027-01-05 noon"})
    EXPECT_EQ(InUtc(text), "none") << text;
}

}  // namespace
}  // namespace slurmlens::cli
