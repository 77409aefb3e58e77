#include "api/requests/node_search.h"

#include <absl/strings/str_replace.h>

#include "api/paging/order_keys.h"
#include "base/hostlist.h"
#include "base/utf8.h"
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

bool HasPart(const std::string& description, std::string_view part) {
  if (description.find(part) == std::string::npos) return false;
  // A node that is only powered down is not down.
  return part != "down" ||
         absl::StrReplaceAll(description,
                             {{"powered_down", ""}, {"powering_down", ""}, {"power_down", ""}})
                 .find(part) != std::string::npos;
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

absl::StatusOr<NodeQuery> NodeQuery::Parse(std::string_view text, const usage::Cluster& cluster) {
  ASSIGN_OR_RETURN(const std::vector<std::string> words, SearchWords(text));
  NodeQuery query;
  Word names;  // No node has two names, so the words that are only names make one.
  size_t hosts = 0;
  for (const std::string& one : words) {
    Word word{.parts = {one}};
    const std::vector<std::string_view> items = SplitTopLevel(one);
    bool has_only_names = !items.empty();
    for (const std::string_view item : items) {
      // What is no hostlist may still be part of a reason.
      const auto listed = ExpandHostlist(item).value_or(std::vector<std::string>());
      if ((hosts += listed.size()) > kMaxHosts) return Invalid("q names too many nodes");
      word.hosts.insert(listed.begin(), listed.end());
      if (std::ranges::any_of(listed, [&](const auto& name) { return cluster.FindNode(name); }))
        continue;
      has_only_names = false;
      if (item != one && word.parts.size() <= kMaxSearchChoices) word.parts.emplace_back(item);
    }
    if (has_only_names) {
      names.parts.push_back(one);
      names.hosts.merge(word.hosts);
    } else {
      query.words_.push_back(std::move(word));
    }
  }
  if (!names.parts.empty()) query.words_.push_back(std::move(names));
  return query;
}

bool NodeQuery::Matches(const NodeUsage& node) const {
  if (words_.empty()) return true;
  const std::string description = DescriptionOf(node);
  const auto has = [&](const std::string& part) { return HasPart(description, part); };
  const std::string name = ToLower(node.node->name);
  return std::ranges::all_of(words_, [&](const Word& word) {
    return word.hosts.contains(name) || std::ranges::any_of(word.parts, has);
  });
}

absl::StatusOr<NodeStateFilter> NodeStateFilter::Of(const v1::ListNodesRequest& request) {
  NodeStateFilter filter{.reason = request.reason()};
  for (const std::string& status : request.status()) {
    const std::string& name = filter.statuses.emplace_back(ToLower(status));
    if (!Contains(usage::kNodeStateNames, name) && !Contains(usage::kOutageNames, name))
      return Invalid("status: {} is none of {}, {}", Quoted(status),
                     Join(usage::kNodeStateNames, ", "), Join(usage::kOutageNames, ", "));
  }
  if (request.gpu_state().empty()) return filter;
  const auto* state = std::ranges::find(usage::kStateNames, ToLower(request.gpu_state()));
  if (state == usage::kStateNames.end())
    return Invalid("gpu_state: {} is none of {}", Quoted(request.gpu_state()),
                   Join(usage::kStateNames, ", "));
  filter.gpu_state = static_cast<usage::State>(state - usage::kStateNames.begin());
  return filter;
}

bool NodeStateFilter::Matches(const NodeUsage& node) const {
  return (statuses.empty() || Contains(statuses, StatusOf(node))) &&
         (reason.empty() ||
          (node.node->reason == reason && !usage::OutageOf(*node.node).empty())) &&
         (!gpu_state || node.gpus[*gpu_state] > 0);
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
