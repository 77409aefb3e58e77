#include <set>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/shell.h"
#include "base/task_list.h"
#include "base/text.h"
#include "base/time_ranges.h"
#include "support/status.h"

namespace slurmlens {
namespace {

using testing::ElementsAre;

TEST(TimeRanges, HoldTheSecondsThatASetWould) {
  EXPECT_TRUE(rc::check([](const std::vector<std::tuple<bool, uint8_t, uint8_t>>& changes) {
    TimeRanges ranges;
    std::set<UnixTime> seconds;
    for (const auto& [adds, first, length] : changes) {
      const TimeRange range{first % 64U, first % 64U + length % 16U};
      adds ? ranges.Add(range) : ranges.Remove(range);
      for (UnixTime second = range.from; second < range.to; ++second)
        adds ? void(seconds.insert(second)) : void(seconds.erase(second));
    }
    for (UnixTime end = 0; end < 90; ++end) {
      UnixTime since = end;
      while (seconds.contains(since - 1)) --since;
      RC_ASSERT(ranges.WholeSince(end) == since);
    }
  }));
}

TEST(TaskLists, OverlapIfAnyTaskIsInBoth) {
  const auto some_range = [] {
    const uint32_t first = *rc::gen::inRange(0U, 40U);
    return TaskRange{first, first + *rc::gen::inRange(0U, 40U), *rc::gen::inRange(1U, 9U)};
  };
  EXPECT_TRUE(rc::check([&] {
    const TaskRange a = some_range();
    const TaskRange b = some_range();
    const auto is_in_b = [&](uint32_t task) { return b.Has(task); };
    RC_ASSERT(Overlap(a, b) == std::ranges::any_of(ExpandTasks({&a, 1}), is_in_b));
  }));
}

TEST(TaskLists, AreWrittenAsSbatchTakesThem) {
  EXPECT_EQ(FormatTasks({{7, 7}, {1, 1}, {10, 20, 5}, {2, 3}, {21, 21}}), "1-3,7,10-20:5,21");
  EXPECT_EQ(FormatTasks({}), "");
  EXPECT_THAT(ExpandTasks(test::Must(ParseTaskList("4294967290-4294967295:4%2")).ranges),
              ElementsAre(4294967290, 4294967294));
}

TEST(JobIds, AreNotSplitWithinBrackets) {
  EXPECT_THAT(SplitTopLevel("7,14_[1,3-5%2],,17+1"), ElementsAre("7", "14_[1,3-5%2]", "17+1"));
}

TEST(Hostlists, JoinNeighboursThatHaveOnePadding) {
  const auto compressed = [](std::string_view names) { return CompressHosts(Split(names, " ")); };
  EXPECT_EQ(compressed("a08 a09 a10 a12 a14 a15 b1 b login"), "a[08-10,12,14-15],b1,b,login");
  EXPECT_EQ(compressed("n9 n10 n011 n012 n13 n2"), "n[9-10,011-012,13,2]");
}

TEST(Periods, MayHaveDays) {
  EXPECT_EQ(ParsePeriod("2d"), std::chrono::hours(48));
  EXPECT_EQ(ParsePeriod("1.5d6h"), std::chrono::hours(42));
  for (const char* bad : {"d", "1h2d", "2dd", "-1d", "400d", "1d-1h", "2days"})
    EXPECT_EQ(ParsePeriod(bad), std::nullopt) << bad;
}

}  // namespace
}  // namespace slurmlens
