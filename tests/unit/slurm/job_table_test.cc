#include "slurm/records/job_table.h"

#include <gtest/gtest.h>

#include "slurm/records/resource_cache.h"
#include "support/status.h"

namespace slurmlens::slurm {
namespace {

TEST(JobTableBuilder, ALongQueueIsSortedAndSharesWhatItsJobsHaveAlike) {
  constexpr uint32_t kJobs = 20'000;
  JobTableBuilder builder({});
  for (uint32_t id = kJobs; id > 0; --id) {
    const JobFields fields{.state = "PENDING", .resources = {.tres = "cpu=2,gres/gpu:a100=1"}};
    ASSERT_TRUE(builder.Add({.id = {id}, .raw_id = id}, fields).ok());
  }
  const JobTable table = std::move(builder).Build({});
  ASSERT_EQ(table.jobs.size(), kJobs);
  EXPECT_EQ(table.jobs.capacity(), kJobs);
  for (uint32_t i = 0; i < kJobs; ++i) ASSERT_EQ(table.jobs[i].raw_id, i + 1);
  EXPECT_EQ(table.jobs.back().resources->gpu_types[0].type, "a100");
  EXPECT_LT(table.arena.bytes(), 1000U);
}

TEST(ResourceCache, EveryFieldTellsRequestsApart) {
  const GpuGres gpu_gres;
  CompactArena arena;
  ResourceCache cache(gpu_gres, arena);
  const std::pair<ResourceFields, uint32_t> cases[] = {
      {{.per_job = "gres/gpu:2", .nodes = 3, .sockets_per_node = 5, .tasks = 7}, 2},
      {{.per_node = "gres/gpu:2", .nodes = 3, .sockets_per_node = 5, .tasks = 7}, 6},
      {{.per_node = "gres/gpu:2", .nodes = 4, .sockets_per_node = 5, .tasks = 7}, 8},
      {{.per_socket = "gres/gpu:2", .nodes = 3, .sockets_per_node = 5, .tasks = 7}, 30},
      {{.per_socket = "gres/gpu:2", .nodes = 3, .sockets_per_node = 1, .tasks = 7}, 6},
      {{.per_task = "gres/gpu:2", .nodes = 3, .sockets_per_node = 5, .tasks = 7}, 14},
      {{.per_task = "gres/gpu:2", .nodes = 3, .sockets_per_node = 5, .tasks = 8}, 16}};
  for (int round = 0; round < 2; ++round) {
    for (const auto& [fields, gpus] : cases)
      EXPECT_EQ(test::Must(cache.Parse(fields))->resources.gpus, gpus);
  }
}

TEST(ResourceCache, TypesAreStoredOnceHoweverManyRequestsDiffer) {
  const GpuGres gpu_gres;
  CompactArena arena;
  ResourceCache cache(gpu_gres, arena);
  for (uint32_t cpus = 1; cpus < 5000; ++cpus) {
    const std::string tres = fmt::format("cpu={},gres/gpu:a100=1", cpus);
    const ResourceCache::Entry* entry = test::Must(cache.Parse({.tres = tres}));
    ASSERT_EQ(entry->resources.cpus, cpus);
    ASSERT_EQ(entry->gpu_types[0].type, "a100");
  }
  EXPECT_LT(arena.bytes(), 100U);
}

}  // namespace
}  // namespace slurmlens::slurm
