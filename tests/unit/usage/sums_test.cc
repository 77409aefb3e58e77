// The numbers add up on any cluster, however inconsistent Slurm's figures for a node are.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/builders.h"
#include "support/spelling.h"
#include "usage/counting/cluster.h"
#include "usage/counting/queue.h"

namespace slurmlens::usage {
namespace {

using test::Spell;

size_t Below(size_t limit) { return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, limit)); }

std::string OneOf(std::string_view words) {
  const std::vector<std::string_view> choices = Split(words, " ");
  return std::string(choices[Below(choices.size())]);
}

struct Site {
  std::shared_ptr<const NodeTable> nodes;
  Layout layout;
  uint64_t gpus = 0;
  uint64_t cpus = 0;
  uint64_t memory_bytes = 0;
};

// Nodes in any of the partitions "a", "b" and "closed", which is down.
Site AnySite() {
  Site site;
  std::vector<test::SinfoRow> rows;
  NodeDetailsByName details;
  for (size_t i = 1 + Below(12); i > 0; --i) {
    const size_t typed = Below(9);
    const size_t untyped = Below(3);
    const size_t cpus = 1 + Below(4);
    const size_t memory = 1 + Below(4);
    test::SinfoRow row{
        .name = fmt::format("n{}", i),
        .state = OneOf("idle mixed mixed allocated down unheard_of"),
        .cpus = fmt::format("{}/0/0/{}", Below(6), cpus),
        .memory = std::to_string(memory),
        .allocated_memory = std::to_string(Below(6)),
        .gres = fmt::format("gpu:{}:{},gpu:{},shard:8", OneOf("a100 v100"), typed, untyped),
        .used = fmt::format("gpu:{}:{},shard:{}", OneOf("a100 v100"), Below(10), Below(4)),
        .features = OneOf("a100 ib")};
    for (size_t flags = Below(3); flags > 0; --flags) {
      row.state += OneOf("+drain +reserved +planned +powered_down +not_responding +cloud");
    }
    for (const std::string& partition : SplitCopy(OneOf("a b a,b a,closed closed"), ",")) {
      row.partition = partition;
      row.partition_state = partition == "closed" ? "down" : "up";
      rows.push_back(row);
    }
    details[row.name] = {.effective_cpus = static_cast<uint32_t>(Below(6)),
                         .system_memory_bytes = Below(3) * kMiB};
    site.gpus += typed + untyped;
    site.cpus += cpus;
    site.memory_bytes += memory * kMiB;
  }
  site.nodes = test::NodesWith(rows);
  site.layout.nodes = std::make_shared<NodeLayout>(NodeLayout{std::move(details)});
  return site;
}

const CountingRules kRules{.gpu_model_features = {"a100"}};

RC_GTEST_PROP(Sums, TheStatesSumToTheTotal, ()) {
  const Site site = AnySite();
  const Cluster cluster(site.nodes, site.layout, kRules);
  RC_ASSERT(cluster.total().gpus.total() == site.gpus);
  RC_ASSERT(cluster.total().cpus.total() == site.cpus);
  RC_ASSERT(cluster.total().memory_bytes.total() == site.memory_bytes);
  // A negative count would wrap around and still sum correctly.
  for (const uint64_t gpus : cluster.total().gpus.by_state) RC_ASSERT(gpus <= site.gpus);
  for (const uint64_t cpus : cluster.total().cpus.by_state) RC_ASSERT(cpus <= site.cpus);
}

RC_GTEST_PROP(Sums, TheClusterIsTheSumOfItsNodesAndOfItsModels, ()) {
  const Site site = AnySite();
  const Cluster cluster(site.nodes, site.layout, kRules);
  Counts of_nodes;
  Counts of_models;
  for (const NodeUsage& node : cluster.nodes()) of_nodes += node.gpus;
  for (const ModelCounts& model : cluster.total().models) of_models += model.gpus;
  RC_ASSERT(Spell(of_nodes) == Spell(cluster.total().gpus));
  RC_ASSERT(Spell(of_models) == Spell(cluster.total().gpus));
}

RC_GTEST_PROP(Sums, APartitionIsTheSumOfItsNodes, ()) {
  const Site site = AnySite();
  const Cluster cluster(site.nodes, site.layout, kRules);
  for (const PartitionUsage& partition : cluster.partitions()) {
    const std::string& name = partition.partition.name;
    Counts sum;
    for (const NodeUsage& node : cluster.nodes()) {
      if (Contains(node.node->partitions, name)) sum += node.gpus;
    }
    RC_ASSERT(Spell(partition.gpus) == Spell(name == "closed" ? sum.Closed() : sum));
  }
}

RC_GTEST_PROP(Sums, UsersAccountsAndModelsEachSumToThePendingGpus, ()) {
  std::vector<test::SqueueRow> rows;
  uint64_t expected = 0;
  for (size_t id = Below(12); id > 0; --id) {
    const size_t tasks = 1 + Below(5);
    const size_t gpus = Below(9);
    rows.push_back({.id = fmt::format("{}_[1-{}]", id, tasks),
                    .user = OneOf("ana ben"),
                    .account = OneOf("nlp vision"),
                    .partition = OneOf("a b a,b"),
                    .state = "PENDING",
                    .reason = OneOf("Resources Dependency QOSGrpGRES"),
                    .tres = fmt::format("gres/gpu={},gres/gpu:a100={}", gpus, Below(gpus + 1))});
    expected += tasks * gpus;
  }
  const Queue queue(test::JobsWith(rows), nullptr, kRules);
  std::vector<uint64_t> sums(4);
  for (const UsageTotals& user : queue.totals.cluster.users) sums[0] += user.gpus.pending;
  for (const UsageTotals& account : queue.totals.cluster.accounts) sums[1] += account.gpus.pending;
  for (const auto& [key, gpus] : queue.totals.account_gpus) sums[2] += gpus.pending;
  for (const auto& [model, by_class] : queue.totals.cluster.pending_gpus) {
    for (const uint64_t gpus : by_class) sums[3] += gpus;
  }
  for (const uint64_t sum : sums) RC_ASSERT(sum == expected);
}

}  // namespace
}  // namespace slurmlens::usage
