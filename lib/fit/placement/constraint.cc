#include "fit/placement/constraint.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::fit {
namespace {

constexpr size_t kMaxLength = 4096;
constexpr size_t kMaxDepth = 8;

class Reader {
 public:
  Reader(std::string_view text, const NodeSet& all,
         const std::function<NodeSet(std::string_view)>& nodes_with)
      : rest_(text), all_(all), nodes_with_(nodes_with) {}

  absl::StatusOr<Constraint> Read() && {
    ASSIGN_OR_RETURN(const NodeSet nodes, Chain(0));
    if (!rest_.empty()) return Unexpected();
    if (constraint_.choices.empty()) constraint_.choices.push_back(all_);
    for (NodeSet& choice : constraint_.choices) choice &= nodes;
    absl::flat_hash_set<NodeSet> seen;
    std::erase_if(constraint_.choices,
                  [&](const NodeSet& one) { return !seen.insert(one).second; });
    return std::move(constraint_);
  }

 private:
  bool Take(std::string_view mark) { return ConsumePrefix(rest_, mark); }
  bool TakeAnd() { return Take("&") || Take(","); }

  absl::Status Unexpected() const {
    return rest_.empty() ? Invalid("it ends too early")
                         : Invalid("{} is unexpected", Quoted(rest_));
  }

  // Terms that "&" and "|" join.
  absl::StatusOr<NodeSet> Chain(size_t depth) {
    ASSIGN_OR_RETURN(NodeSet nodes, Term(depth));
    for (bool both = TakeAnd(); both || Take("|"); both = TakeAnd()) {
      ASSIGN_OR_RETURN(const NodeSet next, Term(depth));
      both ? nodes &= next : nodes |= next;
    }
    return nodes;
  }

  // A count or a bracket is noted, and rules out no node by itself.
  absl::StatusOr<NodeSet> Term(size_t depth) {
    if (depth == 0 && Take("[")) return Bracket();
    ASSIGN_OR_RETURN(NodeSet nodes, FeatureOrGroup(depth));
    if (!Take("*")) return nodes;
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    const uint32_t count = ParseNumber<uint32_t>(digits).value_or(0);
    if (count == 0) return Invalid("* needs a count above 0");
    rest_.remove_prefix(digits.size());
    const auto [known, is_new] = counted_.try_emplace(nodes, constraint_.counted.size());
    if (is_new) constraint_.counted.push_back({std::move(nodes)});
    constraint_.counted[known->second].count += count;
    return all_;
  }

  absl::StatusOr<NodeSet> FeatureOrGroup(size_t depth) {
    if (Take("(")) {
      if (depth == kMaxDepth) return Invalid("its brackets are nested too deep");
      ASSIGN_OR_RETURN(NodeSet nodes, Chain(depth + 1));
      if (!Take(")")) return Unexpected();
      return nodes;
    }
    const std::string_view name = rest_.substr(0, rest_.find_first_of("&|,*[]() "));
    if (name.empty()) return Unexpected();
    rest_.remove_prefix(name.size());
    return nodes_with_(name);
  }

  // "[a|b]" puts all nodes in one of the two. "[a*2&b*4]" has only counts.
  absl::StatusOr<NodeSet> Bracket() {
    if (!constraint_.choices.empty())
      return Invalid("it may have only one pair of square brackets");
    do {
      ASSIGN_OR_RETURN(NodeSet nodes, Term(1));
      while (TakeAnd()) {
        ASSIGN_OR_RETURN(const NodeSet next, Term(1));
        nodes &= next;
      }
      constraint_.choices.push_back(std::move(nodes));
    } while (Take("|"));
    if (!Take("]")) return Unexpected();
    return all_;
  }

  std::string_view rest_;
  const NodeSet& all_;
  const std::function<NodeSet(std::string_view)>& nodes_with_;
  Constraint constraint_;
  absl::flat_hash_map<NodeSet, size_t> counted_;  // Positions in constraint_.
};

}  // namespace

absl::StatusOr<Constraint> ReadConstraint(
    std::string_view text, const NodeSet& all,
    const std::function<NodeSet(std::string_view feature)>& nodes_with) {
  if (text.empty()) return Constraint{.choices = {all}};
  if (text.size() > kMaxLength) return Invalid("it is longer than {} bytes", kMaxLength);
  return Reader(text, all, nodes_with).Read();
}

}  // namespace slurmlens::fit
