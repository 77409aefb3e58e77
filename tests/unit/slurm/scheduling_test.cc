#include "slurm/commands/scheduling.h"

#include <gtest/gtest.h>

#include "support/fixtures.h"

namespace slurmlens::test {
namespace {

SchedulingConfig SchedulingOf(const std::string& lines, int release = 2511) {
  return slurm::ReadSchedulingConfig(lines + "\n", release);
}

TEST(Scheduling, ARecordingReads) {
  const SchedulingConfig config = SchedulingOf(ReadFixture("limits", "scontrol-config.txt"), 2205);
  EXPECT_TRUE(config.enforces_limits);
  EXPECT_FALSE(config.safe_limits);
  EXPECT_TRUE(config.preemption && config.preemption->by == PreemptionConfig::By::kQos &&
              config.preemption->mode == PreemptMode::kEnd);
  EXPECT_EQ(config.priority.fair_share_weight, 1000U);
  EXPECT_EQ(config.priority.qos.weight, 10000U);
  EXPECT_EQ(config.backfill.depth, 500U);
  EXPECT_TRUE(config.unjudged.empty());
}

TEST(Scheduling, WhatIsNotPrintedIsUnknown) {
  const SchedulingConfig config = SchedulingOf("ClusterName = lab");
  EXPECT_FALSE(config.preemption);
  EXPECT_FALSE(config.backfill.depth);
}

TEST(Scheduling, EachWordSetsItsField) {
  const std::pair<const char*, bool SchedulingConfig::*> cases[] = {
      {"AccountingStorageEnforce = associations,limits", &SchedulingConfig::enforces_limits},
      {"AccountingStorageEnforce = limits,safe", &SchedulingConfig::safe_limits},
      {"SelectTypeParameters = CR_SOCKET_MEMORY", &SchedulingConfig::allocates_sockets},
      {"SelectType = select/linear", &SchedulingConfig::allocates_nodes},
      {"SelectTypeParameters = CR_CORE,CR_ONE_TASK_PER_CORE", &SchedulingConfig::one_task_per_core},
      {"SelectTypeParameters = CR_CORE,ENFORCE_BINDING_GRES", &SchedulingConfig::enforces_binding}};
  for (const auto& [line, field] : cases) {
    EXPECT_TRUE(SchedulingOf(line).*field) << line;
    EXPECT_FALSE(SchedulingOf("").*field) << line;
  }
}

TEST(Scheduling, OnlyOldReleasesHideCloudNodes) {
  const std::string resumes = "ResumeProgram = /bin/true\n";
  EXPECT_TRUE(SchedulingOf(resumes, 2205).hides_cloud_nodes);
  EXPECT_FALSE(SchedulingOf(resumes, 2302).hides_cloud_nodes);
  EXPECT_FALSE(SchedulingOf(resumes + "PrivateData = cloud", 2205).hides_cloud_nodes);
  EXPECT_FALSE(SchedulingOf("ResumeProgram = (null)", 2205).hides_cloud_nodes);
}

TEST(Scheduling, BackfillHasItsParameters) {
  const auto backfill = [](const std::string& words) {
    return SchedulingOf("SchedulerParameters = " + words).backfill;
  };
  const BackfillConfig set =
      backfill("bf_window=120,bf_resolution=300,bf_max_job_test=7,bf_max_job_array_resv=3");
  EXPECT_TRUE(set.enabled);
  EXPECT_EQ(set.window_seconds, 7200U);
  EXPECT_EQ(set.resolution_seconds, 300U);
  EXPECT_EQ(set.depth, 7U);
  EXPECT_EQ(set.array_tasks, 3U);
  EXPECT_EQ(backfill("bf_resolution=0").resolution_seconds, 1U);
  EXPECT_EQ(backfill("bf_max_job_user_part=3,bf_max_job_user=2").per_user, 2U);
  EXPECT_FALSE(backfill("bf_interval=-1").enabled);
  EXPECT_FALSE(SchedulingOf("SchedulerType = sched/builtin").backfill.enabled);
}

TEST(Scheduling, WeightsCountOnlyWithMultifactorPriority) {
  const std::string weights = "PriorityWeightQOS = 9\nPriorityFlags = NO_NORMAL_QOS\n";
  EXPECT_EQ(SchedulingOf(weights + "PriorityType = priority/basic").priority.qos.weight, 0U);
  const PriorityConfig priority =
      SchedulingOf(weights + "PriorityType = priority/multifactor").priority;
  EXPECT_EQ(priority.qos.weight, 9U);
  EXPECT_FALSE(priority.qos.normalized);
  EXPECT_TRUE(priority.partition.normalized);
}

TEST(Scheduling, PreemptModesReadInAnyCase) {
  const std::pair<const char*, std::optional<PreemptMode>> cases[] = {
      {"OFF", PreemptMode::kOff},     {"CANCEL", PreemptMode::kEnd},
      {"requeue", PreemptMode::kEnd}, {"GANG,SUSPEND", PreemptMode::kSuspend},
      {"cluster", std::nullopt},      {"", std::nullopt}};
  for (const auto& [text, mode] : cases) EXPECT_TRUE(slurm::ParsePreemptMode(text) == mode) << text;
}

TEST(Scheduling, ABillingWeightOnMemoryIsForOneMebibyte) {
  const std::vector<BillingWeight> weights =
      slurm::ParseBillingWeights("CPU=1.5,Mem=0.25G,node=x,GRES/gpu:A100=2");
  ASSERT_EQ(weights.size(), 3U);
  EXPECT_EQ(weights[0].weight, 1.5);
  EXPECT_EQ(weights[1].weight, 0.25 / 1024);
  EXPECT_EQ(weights[2].weight, 2);
  EXPECT_EQ(weights[2].resource.gres + " " + weights[2].resource.type, "gpu a100");
  EXPECT_TRUE(slurm::ParseBillingWeights("(null)").empty());
}

}  // namespace
}  // namespace slurmlens::test
