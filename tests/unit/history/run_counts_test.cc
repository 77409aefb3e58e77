#include <random>

#include "ledger/ledger_test.h"
#include "store/run_scan.h"

namespace slurmlens::store {
namespace {

constexpr UnixTime kFirstEnd = 100'000;
constexpr uint32_t kSpan = 30 * 3600;

// Ends fall on the edges of hours too.
ledger::RunRow RandomRun(std::mt19937& random) {
  const UnixTime end = kFirstEnd + random() % kSpan;
  return {.start = random() % 5 == 0 ? 0U : 1000U,
          .end = random() % 4 == 0 ? end / 3600 * 3600 - static_cast<UnixTime>(random() % 2) : end,
          .state = random() % 3 == 0 ? "FAILED" : "COMPLETED"};
}

struct Counted {
  size_t runs = 0;
  size_t windows = 0;
};

Counted CountAll(Connection& connection, const RunSelection& selection, size_t only_counted) {
  Counted counted;
  for (std::optional<int64_t> before;;) {
    const RunWindow window(connection, selection, before, only_counted);
    counted.runs += window.Count();
    ++counted.windows;
    if (window.is_last()) return counted;
    before = window.from();
  }
}

TEST(RunCounts, HoursCountWhatIsThereAfterRunsHaveChangedAndGone) {
  std::mt19937 random(1);
  ledger::Ledger ledger;
  ledger.Write([&](Connection& connection) {
    std::vector<JobRun> kept;
    for (int i = 0; i < 2000; ++i) {
      JobRun stored = ledger.RunOf(RandomRun(random));
      if (i % 7 == 0) stored.time = kStillRunning;
      SaveRun(connection, stored, nullptr);
      JobRun run = i % 2 == 0 ? stored : ledger.RunOf(RandomRun(random));
      run.row = stored.row;
      SaveRun(connection, run, &stored);
      i % 5 == 0 ? DropRun(connection, run) : kept.push_back(run);
    }
    for (int i = 0; i < 100; ++i) {
      const UnixTime from = RandomRun(random).end;
      const RunSelection selection{
          .kind = i % 2 == 0 ? RunSelection::kStarted : RunSelection::kAny,
          .time = {from, i % 3 == 0 ? kStillWaiting : std::max(from, RandomRun(random).end)},
          .phases = i % 4 == 0 ? 1U << static_cast<int>(Phase::kFailed) : 0,
          .shows_others = [](const JobRun&) { return true; }};
      const size_t expected = std::ranges::count_if(kept, [&](const JobRun& run) {
        return run.time >= from && run.time < selection.time.to &&
               (i % 2 != 0 || run.start_time.value_or(0) != 0) &&
               (i % 4 != 0 || run.phase == Phase::kFailed);
      });
      for (const size_t only_counted : {size_t{0}, size_t{1}, size_t{100}, SIZE_MAX})
        EXPECT_EQ(CountAll(connection, selection, only_counted).runs, expected) << i;
      // The whole hours, and what is before and after them.
      EXPECT_LE(CountAll(connection, selection, SIZE_MAX).windows, 3U);
    }
  });
}

}  // namespace
}  // namespace slurmlens::store
