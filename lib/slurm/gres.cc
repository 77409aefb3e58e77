#include "slurm/gres.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/hostlist.h"
#include "slurm/values.h"

namespace slurmlens::slurm {
namespace {

// `rest` follows the name: ":a100:4(S:0)".
absl::StatusOr<Gres> ParseItem(std::string_view name, std::string_view rest) {
  Gres gres{.name = name, .count = 1};
  if (rest.starts_with(":(null):")) rest.remove_prefix(7);
  if (const size_t open = rest.find('('); open != rest.npos) {
    if (!rest.ends_with(')')) return Invalid("unbalanced brackets");
    gres.detail = rest.substr(open + 1, rest.size() - open - 2);
    rest = rest.substr(0, open);
  }
  const auto [before_equals, after_equals] = Cut(rest, '=');
  std::vector<std::string_view> words = Split(before_equals, ":");
  std::erase(words, "no_consume");
  const bool has_equals = before_equals.size() < rest.size();
  if (has_equals) words.push_back(after_equals);
  // A lone word is the count if it can be, and otherwise the type of one GPU.
  const std::optional<uint64_t> count = words.empty() ? std::nullopt : ParseScaled(words.back());
  if (count && *count <= kMaxGresCount) {
    gres.count = static_cast<uint32_t>(*count);
    words.pop_back();
  } else if (has_equals || words.size() > 1 || (count && IsDigit(words.back().back()))) {
    return Invalid("bad count");
  }
  if (words.size() > 1) return Invalid("too many parts");
  if (!words.empty()) gres.type = words[0];
  return gres;
}

// Marks `count` GPUs as allocated: of `type` if the node has it, else whichever are free.
void Allocate(std::vector<NodeGpus>& gpus, std::string_view type, uint32_t count, bool shared) {
  const bool known = !type.empty() && std::ranges::count(gpus, type, &NodeGpus::type) > 0;
  for (NodeGpus& entry : gpus) {
    if (known && entry.type != type) continue;
    const uint32_t taken = std::min(count, entry.total - entry.allocated);
    entry.allocated += taken;
    if (shared) entry.shared += taken;
    count -= taken;
  }
}

// How many GPUs one used shard or MPS item occupies.
absl::StatusOr<uint32_t> GpusShared(const Gres& used, const std::vector<Gres>& totals) {
  std::string_view detail = used.detail;
  if (used.count == 0) return 0;
  if (ConsumePrefix(detail, "IDX:") && !ValueOrEmpty(detail).empty()) {  // Up to 23.02.
    ASSIGN_OR_RETURN(const std::vector<uint32_t> indices, ExpandIndices(detail));
    return static_cast<uint32_t>(indices.size());
  }
  if (!ValueOrEmpty(detail).empty()) {  // "3/4,0/4", where "-/4" is a GPU held whole.
    return static_cast<uint32_t>(std::ranges::count_if(Split(detail, ","), [](auto share) {
      return ParseScaled(Cut(share, '/').first).value_or(0) > 0;
    }));
  }
  // Slurm does not say where the shares are: count the fewest GPUs that could hold them.
  uint64_t devices = 0;
  uint64_t shares = 0;
  for (const Gres& total : totals) {
    if (total.name == "gpu") devices += total.count;
    if (total.name == used.name) shares += total.count;
  }
  if (shares == 0) return 1;
  return static_cast<uint32_t>(std::min(devices, (used.count * devices + shares - 1) / shares));
}

}  // namespace

absl::StatusOr<std::vector<Gres>> ParseGres(std::string_view list) {
  std::vector<Gres> items;
  for (const std::string_view item : SplitTopLevel(ValueOrEmpty(list))) {
    std::string_view text = Trim(item);
    if (!ConsumePrefix(text, "gres/")) ConsumePrefix(text, "gres:");
    const std::string_view name = text.substr(0, text.find_first_of(":=("));
    if (name != "gpu" && name != "shard" && name != "mps") continue;
    const absl::StatusOr<Gres> gres = ParseItem(name, text.substr(name.size()));
    if (!gres.ok()) return Annotate("GRES " + Quoted(item), gres.status());
    items.push_back(*gres);
  }
  return items;
}

absl::StatusOr<std::vector<NodeGpus>> ParseNodeGpus(std::string_view total, std::string_view used) {
  ASSIGN_OR_RETURN(const std::vector<Gres> totals, ParseGres(total));
  ASSIGN_OR_RETURN(std::vector<Gres> uses, ParseGres(used));
  std::vector<NodeGpus> gpus;
  uint64_t sum = 0;
  for (const Gres& gres : totals) {
    if (gres.name != "gpu" || gres.count == 0) continue;
    if (sum += gres.count; sum > kMaxGresCount)
      return Invalid("too many GPUs in {}", Quoted(total));
    const std::string type(gres.type);
    auto entry = std::ranges::find(gpus, type, &NodeGpus::type);
    if (entry == gpus.end()) entry = gpus.insert(entry, {.type = type});
    entry->total += gres.count;
  }
  // Typed uses go first, so that an untyped one takes only what they leave.
  std::stable_partition(uses.begin(), uses.end(),
                        [](const Gres& gres) { return !gres.type.empty(); });
  const bool has_untyped = std::ranges::count(gpus, "", &NodeGpus::type) > 0;
  if (has_untyped)
    std::stable_partition(gpus.begin(), gpus.end(), [](auto& g) { return g.type.empty(); });
  for (const Gres& gres : uses) {
    uint32_t count = gres.count;
    if (gres.name != "gpu") {
      ASSIGN_OR_RETURN(count, GpusShared(gres, totals));
    }
    Allocate(gpus, gres.type, count, gres.name != "gpu");
  }
  return gpus;
}

}  // namespace slurmlens::slurm
