#include "slurm/values/gres.h"

#include "base/text.h"
#include "base/utf8.h"
#include "model/site/counted_list.h"
#include "slurm/values/scalars.h"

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
  // What a job holds of a GRES that has no device files: "dcu:Z100(CNT:2)".
  if (std::string_view held = gres.detail; ConsumePrefix(held, "CNT:")) {
    const auto number = ParseNumber<uint32_t>(held);
    if (!number || *number > kMaxGresCount) return Invalid("bad count");
    gres.count = *number;
  }
  return gres;
}

std::string_view NameOfItem(std::string_view item) {
  return item.substr(0, item.find_first_of(":=("));
}

// Marks `count` GPUs as allocated: of the type of `use` if the node has it, else whichever are
// free.
void Allocate(std::vector<NodeGpus>& gpus, const Gres& use, uint32_t count) {
  const bool shared = !use.is_gpu;
  const auto is_of_name = [&](const NodeGpus& entry) {
    return EqualsIgnoringCase(entry.gres, shared ? kGpu : use.name);
  };
  const bool known = !use.type.empty() && std::ranges::any_of(gpus, [&](const NodeGpus& entry) {
    return is_of_name(entry) && entry.type == use.type;
  });
  for (NodeGpus& entry : gpus) {
    if (!is_of_name(entry) || (known && entry.type != use.type)) continue;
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
    if (total.name == kGpu) devices += total.count;
    if (total.name == used.name) shares += total.count;
  }
  if (shares == 0) return 1;
  return static_cast<uint32_t>(std::min(devices, (used.count * devices + shares - 1) / shares));
}

// An item of any name, whose count may be an amount of bytes.
struct OtherItem {
  CountedItem item;
  std::string_view detail;
  bool is_consumed = true;
};

std::vector<OtherItem> OtherItems(std::string_view list, const GpuGres& gpu_gres) {
  std::vector<OtherItem> items;
  for (const std::string_view text : SplitTopLevel(ValueOrEmpty(list))) {
    if (gpu_gres.Has(NameOfItem(Trim(text)))) continue;
    const size_t open = text.ends_with(')') ? text.rfind('(') : text.npos;
    std::vector<std::string_view> words = Split(text.substr(0, open), ":");
    std::erase(words, "(null)");
    const bool is_consumed = std::erase(words, "no_consume") == 0;
    const auto parsed = ParseCountedList(Join(words, ":"));
    if (!parsed.ok() || parsed->size() != 1) continue;
    items.push_back({parsed->front(),
                     open == text.npos ? "" : text.substr(open + 1, text.size() - open - 2),
                     is_consumed});
  }
  return items;
}

// "3/4,0/4", where "-/4" is a GPU held whole. Up to 23.02 the item counts GPUs, and tells nothing.
void SetFreeShares(std::string_view detail, NodeGres& gres) {
  gres.free.reset();
  if (!Contains(detail, '/') || detail.starts_with("IDX")) return;
  gres.free = 0;
  for (const std::string_view gpu : Split(detail, ",")) {
    const uint64_t all = ParseScaled(Cut(gpu, '/').second).value_or(0);
    const uint64_t free = all - std::min(all, ParseScaled(Cut(gpu, '/').first).value_or(all));
    *gres.free += free;
    gres.free_on_one_gpu = std::max(gres.free_on_one_gpu, free);
  }
}

}  // namespace

std::vector<NodeGres> ParseOtherGres(std::string_view total, std::string_view used,
                                     const GpuGres& gpu_gres) {
  std::vector<NodeGres> all;
  const std::vector<OtherItem> totals = OtherItems(total, gpu_gres);
  if (totals.empty()) return all;
  const std::vector<OtherItem> uses = OtherItems(used, gpu_gres);
  for (const auto& [item, detail, is_consumed] : totals) {
    NodeGres& gres = all.emplace_back(NodeGres{item.name, item.type, item.count, item.count});
    if (item.is_shared()) gres.free.reset();
    for (const OtherItem& use : uses) {
      if (use.item.name != item.name || (!use.item.type.empty() && use.item.type != item.type))
        continue;
      if (item.is_shared()) SetFreeShares(use.detail, gres);
      if (!item.is_shared() && is_consumed)
        gres.free = item.count - std::min(item.count, use.item.count);
    }
  }
  return all;
}

uint32_t CountGpuSockets(std::string_view total, const GpuGres& gpu_gres) {
  if (total.find("(S:") == total.npos) return 0;
  GpuSet sockets = 0;
  for (Gres gres : ParseGres(total, gpu_gres).value_or(std::vector<Gres>())) {
    if (!gres.is_gpu || !ConsumePrefix(gres.detail, "S:")) continue;
    if (const auto indices = ExpandIndices(gres.detail); indices.ok())
      sockets |= SetOf(*indices).value_or(0);
  }
  return std::popcount(sockets);
}

absl::StatusOr<std::vector<Gres>> ParseGres(std::string_view list, const GpuGres& gpu_gres) {
  std::vector<Gres> items;
  for (const std::string_view item : SplitTopLevel(ValueOrEmpty(list))) {
    std::string_view text = Trim(item);
    if (!ConsumePrefix(text, "gres/")) ConsumePrefix(text, "gres:");
    const std::string_view name = NameOfItem(text);
    const bool is_gpu = gpu_gres.Has(name);
    if (!is_gpu && name != "shard" && name != "mps") continue;
    absl::StatusOr<Gres> gres = ParseItem(name, text.substr(name.size()));
    if (!gres.ok()) return Annotate("GRES " + Quoted(item), gres.status());
    gres->is_gpu = is_gpu;
    items.push_back(*gres);
  }
  return items;
}

absl::StatusOr<std::vector<NodeGpus>> ParseNodeGpus(std::string_view total, std::string_view used,
                                                    const GpuGres& gpu_gres) {
  ASSIGN_OR_RETURN(const std::vector<Gres> totals, ParseGres(total, gpu_gres));
  ASSIGN_OR_RETURN(std::vector<Gres> uses, ParseGres(used, gpu_gres));
  std::vector<NodeGpus> gpus;
  uint64_t sum = 0;
  for (const Gres& gres : totals) {
    if (!gres.is_gpu || gres.count == 0) continue;
    if (sum += gres.count; sum > kMaxGresCount)
      return Invalid("too many GPUs in {}", Quoted(total));
    auto entry = std::ranges::find_if(gpus, [&](const NodeGpus& known) {
      return known.gres == gres.name && known.type == gres.type;
    });
    if (entry == gpus.end())
      entry = gpus.insert(entry, {.type = std::string(gres.type), .gres = std::string(gres.name)});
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
    if (!gres.is_gpu) {
      ASSIGN_OR_RETURN(count, GpusShared(gres, totals));
    }
    Allocate(gpus, gres, count);
  }
  return gpus;
}

std::vector<GpuSet> ParseHeldGpus(std::span<const NodeGpus> gpus, std::string_view used,
                                  const GpuGres& gpu_gres) {
  std::vector<GpuSet> held;
  for (Gres gres : ParseGres(used, gpu_gres).value_or(std::vector<Gres>())) {
    const auto entry = std::ranges::find_if(gpus, [&](const NodeGpus& one) {
      return EqualsIgnoringCase(one.gres, gres.name) && one.type == gres.type;
    });
    if (entry == gpus.end() || gres.count == 0 || !ConsumePrefix(gres.detail, "IDX:")) continue;
    const absl::StatusOr<std::vector<uint32_t>> indices = ExpandIndices(gres.detail);
    held.resize(gpus.size());
    if (indices.ok()) held[entry - gpus.begin()] |= SetOf(*indices).value_or(0);
  }
  return held;
}

absl::Status SetHeldGpus(std::string_view list, const GpuGres& gpu_gres, CompactArena& arena,
                         Placement& placement) {
  ASSIGN_OR_RETURN(const std::vector<Gres> items, ParseGres(list, gpu_gres));
  std::vector<TypedGpus> gpus;
  std::vector<uint32_t> indices;
  for (Gres item : items) {
    if (!item.is_gpu || item.count == 0) continue;
    gpus.push_back({arena.Copy(item.type), item.count});
    if (!ConsumePrefix(item.detail, "IDX:")) continue;
    if (const auto more = ExpandIndices(item.detail); more.ok() && more->size() == item.count)
      indices.insert(indices.end(), more->begin(), more->end());
  }
  std::ranges::sort(indices);
  placement.gpus = arena.Copy(gpus);
  placement.gpu_indices = arena.Copy(indices);
  return absl::OkStatus();
}

std::string_view NameLikeGpu(std::string_view list) {
  constexpr std::string_view kEndings[] = {
      "gpu", "gpus", "dcu", "npu",   "mlu",    "xpu",    "tpu",   "hpu",
      "ipu", "gcu",  "ppu", "gaudi", "ascend", "neuron", "accel", "accelerator"};
  for (const std::string_view item : SplitTopLevel(ValueOrEmpty(list))) {
    const std::string_view name = NameOfItem(Trim(item));
    // A model may follow, as in "mlu370" and "dcu_z100". "gpu_mem" and "gpumem" are amounts.
    const std::string lower = ToLower(name);
    const size_t digit = lower.find_first_of("0123456789");
    const std::string_view stem =
        std::string_view(lower).substr(0, std::min(digit, lower.find_first_of("_-")));
    const auto ends = [&](std::string_view ending) {
      return lower.ends_with(ending) || (digit != lower.npos && stem.ends_with(ending));
    };
    if (std::ranges::any_of(kEndings, ends)) return name;
  }
  return {};
}

}  // namespace slurmlens::slurm
