#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

// The command is never wrapped or clipped, so that it can be pasted.
void AppendOffer(const v1::PartitionFit& fit, const Style& style, Lines& lines) {
  Text place = Text(fit.name(), Color::kCyan) + ": " + Hostlist(fit.nodes());
  if (fit.has_gpu_model()) place += " (" + fit.gpu_model() + ")";
  if (const int64_t more = int64_t{fit.matching_nodes()} - fit.nodes_size(); more > 0) {
    place += Text(fmt::format(", and {} more with room", more), Color::kDim);
  }
  std::string command = "  sbatch";
  for (const std::string& flag : fit.sbatch_flags()) command += " " + ShellWord(flag);
  lines.insert(lines.end(), {place.Clipped(style.width, style), Text(command, Color::kBold)});
}

}  // namespace

absl::StatusOr<Screen> FitView(Client& client, const Arguments& arguments, const Style& style) {
  v1::FindCapacityRequest request;
  request.set_gpus(arguments.gpus);
  request.set_gpu_model(arguments.gpu_model);
  request.set_cpus(arguments.cpus);
  request.set_memory(arguments.memory);
  request.set_nodes(arguments.nodes);
  request.set_time_limit_seconds(arguments.time_limit_seconds);
  request.set_partition(arguments.partition);
  const auto find = [&](const v1::FindCapacityRequest& asked) {
    return client.Call<v1::FindCapacityResponse>(asked);
  };
  ASSIGN_OR_RETURN(const v1::FindCapacityResponse reply, AsUser(client, arguments, request, find));
  Screen screen{Wrap({}, reply.explanation(), 0, style), wire::ToJson(reply),
                reply.fits() ? kSuccess : kNo};
  screen.lines.emplace_back();
  for (const v1::PartitionFit& fit : reply.partitions()) AppendOffer(fit, style, screen.lines);
  if (reply.has_nearest()) {
    AppendOffer(reply.nearest().partition(), style, screen.lines);
  }
  return screen;
}

}  // namespace slurmlens::cli
