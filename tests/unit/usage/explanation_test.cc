#include "usage/descriptions/explanation.h"

#include <gmock/gmock.h>

#include "base/mentions.h"
#include "support/builders.h"
#include "usage/descriptions/output_path.h"

namespace slurmlens::test {
namespace {

std::string WhyItWaits(SqueueRow row) {
  row.state = "PENDING";
  return ReadMentions(usage::Explain(JobsWith({row})->jobs[0])).text;
}

TEST(Explanation, NamesEachDependency) {
  EXPECT_EQ(WhyItWaits({.reason = "Dependency",
                        .dependency = "afterok:5(unfulfilled)?afterany:7_*(unfulfilled)"}),
            "It is waiting on a dependency: job 5 must succeed, or job 7_* must end.");
  EXPECT_THAT(WhyItWaits({.reason = "DependencyNeverSatisfied", .dependency = "afterok:5(failed)"}),
              testing::EndsWith("job 5 did not succeed."));
}

TEST(Explanation, SpellsOutALimitFromThePartsOfItsName) {
  EXPECT_EQ(WhyItWaits({.reason = "QOSMaxGRESPerUser"}),
            "It would exceed a QOS's limit on GPUs or other generic resources per user "
            "(QOSMaxGRESPerUser; its QOS is normal).");
  EXPECT_THAT(WhyItWaits({.reason = "AssocGrpCPUMinutesLimit"}),
              testing::HasSubstr("account's limit on total usage"));
}

TEST(Explanation, AReasonNeverSeenPassesThrough) {
  EXPECT_EQ(WhyItWaits({.reason = "MoonPhase"}), "Slurm gives the reason as: MoonPhase.");
}

TEST(Explanation, TheTurnAndTheNumbersComeBeforeTheExpectedStart) {
  const auto jobs = JobsWith(
      {{.state = "PENDING", .reason = "Priority", .scheduled_nodes = "a[1-2]", .start = "86400"}});
  EXPECT_THAT(ReadMentions(usage::Explain(jobs->jobs[0], "2 are ahead", "No GPU is idle.")).text,
              testing::EndsWith("; 2 are ahead. No GPU is idle. Slurm expects it to start at "
                                "1970-01-02T00:00:00Z on a1, a2."));
}

TEST(OutputPath, FillsInWhatIsDecided) {
  const auto jobs = JobsWith({{.id = "7", .nodes = "n1"},
                              {.id = "14_3", .raw_id = "16", .nodes = "n1"},
                              {.id = "14_[4-9]", .state = "PENDING"}});
  const auto path = [&](std::string_view pattern, size_t i) {
    return usage::OutputPath(pattern, jobs->jobs[i], i > 0, {});
  };
  EXPECT_EQ(path("logs/%x-%4j.%N.100%%", 0), "/home/ana/logs/train-0007.n1.100%");
  EXPECT_EQ(path("/o/%A_%a.%j", 1), "/o/14_3.16");
  EXPECT_EQ(path("/o/%A_%a.%j.%N", 2), "/o/14_%a.%j.%N");
  EXPECT_EQ(path("/o/\\%j-%u", 0), "/o/%j-%u");
}

}  // namespace
}  // namespace slurmlens::test
