#include "slurm/commands/node_events.h"

#include "base/text.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

// Other rows are of power saving, or of a controller that has yet to hear from the node.
constexpr std::string_view kOutageStates[] = {"DOWN", "DRAIN", "DRNG", "FAIL", "INVAL"};
constexpr std::string_view kReasonsOfNoOutage[] = {"cold-start", "First Registration"};

}  // namespace

// A reason may hold bars and line breaks, so it comes last, and lines that are no row are passed
// over.
absl::StatusOr<std::vector<Outage>> ParseNodeEvents(std::string_view output) {
  const size_t header = output.find(kNodeEventsHeader);
  if (header == output.npos) return absl::DataLossError("the output has no header");
  std::vector<Outage> outages;
  for (std::string_view line : Split(output.substr(header, output.rfind('\n') - header), "\r\n")) {
    const auto next = [&] { return Cut(std::exchange(line, Cut(line, '|').second), '|').first; };
    const std::string_view node = next();
    const std::optional<UnixTime> start = ParseTime(next());
    const std::optional<UnixTime> end = ParseTime(next());
    const std::string_view state = next();
    if (node.empty() || !start || end < start || Contains(kReasonsOfNoOutage, line) ||
        std::ranges::none_of(kOutageStates, [&](auto word) { return state.starts_with(word); }))
      continue;
    outages.push_back({std::string(node), *start, end, state.starts_with("DOWN"), std::string(line),
                       /*from_accounting=*/true});
  }
  return outages;
}

}  // namespace slurmlens::slurm
