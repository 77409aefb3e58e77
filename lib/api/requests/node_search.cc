#include "api/requests/node_search.h"

#include "api/paging/order_keys.h"
#include "api/requests/search_words.h"
#include "base/hostlist.h"
#include "usage/counting/node_outage.h"

namespace slurmlens::api {
namespace {

using usage::NodeUsage;

// With the words of `sinfo` too, such as "drained", which Slurm's flags do not have.
std::string DescriptionOf(const NodeUsage& usage) {
  const Node& node = *usage.node;
  std::string text =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", node.name, node.state, Join(node.flags, "\n"),
                  usage::OutageOf(node), node.reason, Join(node.features, "\n"));
  for (const usage::ModelCounts& entry : usage.models) text.append("\n").append(entry.model);
  return FoldCase(text);
}

struct NodeKey {
  std::string_view name;
  bool (*is_less)(const NodeUsage&, const NodeUsage&, const Models&);
};

template <usage::Counts usage::Resources::*kCounts>
bool HasLessIdle(const NodeUsage& a, const NodeUsage& b, const Models&) {
  return (a.*kCounts)[usage::State::kIdle] < (b.*kCounts)[usage::State::kIdle];
}

constexpr NodeKey kNodeKeys[] = {
    {"name", [](const NodeUsage& a, const NodeUsage& b,
                const Models&) { return NaturalLess(a.node->name, b.node->name); }},
    {"state",
     [](const NodeUsage& a, const NodeUsage& b, const Models&) {
       return std::tie(a.node->state, a.node->flags) < std::tie(b.node->state, b.node->flags);
     }},
    {"gpus", [](const NodeUsage& a, const NodeUsage& b,
                const Models&) { return a.gpus.total() < b.gpus.total(); }},
    {"idle_gpus",
     [](const NodeUsage& a, const NodeUsage& b, const Models& models) {
       return IdleGpusOf(a, models) < IdleGpusOf(b, models);
     }},
    {"idle_cpus", HasLessIdle<&NodeUsage::cpus>},
    {"idle_memory", HasLessIdle<&NodeUsage::memory_bytes>}};

}  // namespace

absl::StatusOr<NodeQuery> NodeQuery::Parse(std::string_view text) {
  ASSIGN_OR_RETURN(const std::vector<std::string> words, SearchWords(text));
  NodeQuery query;
  size_t hosts = 0;
  for (const std::string& one : words) {
    Word& word = query.words_.emplace_back(Word{one});
    if (one.find_first_of("[,") == one.npos) continue;
    // What is no hostlist may still be part of a reason.
    const absl::StatusOr<std::vector<std::string>> names = ExpandHostlist(word.text);
    if (names.ok()) word.hosts.insert(names->begin(), names->end());
    if ((hosts += word.hosts.size()) > kMaxHosts) return Invalid("q names too many nodes");
  }
  return query;
}

bool NodeQuery::Matches(const NodeUsage& node) const {
  if (words_.empty()) return true;
  const std::string description = DescriptionOf(node);
  return std::ranges::all_of(words_, [&](const Word& word) {
    return description.find(word.text) != description.npos ||
           (!word.hosts.empty() && word.hosts.contains(ToLower(node.node->name)));
  });
}

uint64_t IdleGpusOf(const NodeUsage& node, const Models& models) {
  uint64_t idle = 0;
  for (const usage::ModelCounts& entry : node.models) {
    if (models.empty() || Contains(models, entry.model)) idle += entry.gpus[usage::State::kIdle];
  }
  return idle;
}

absl::Status SortNodes(std::string_view order, const Models& models,
                       std::vector<const NodeUsage*>& nodes) {
  ASSIGN_OR_RETURN(const auto keys, ParseOrderKeys<NodeKey>(order, kNodeKeys));
  if (keys.empty()) return absl::OkStatus();
  std::ranges::stable_sort(nodes, [&](const NodeUsage* a, const NodeUsage* b) {
    for (const auto& [key, descends] : keys) {
      if (key->is_less(*a, *b, models)) return !descends;
      if (key->is_less(*b, *a, models)) return descends;
    }
    return false;
  });
  return absl::OkStatus();
}

}  // namespace slurmlens::api
