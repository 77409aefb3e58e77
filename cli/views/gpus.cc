#include "base/text.h"
#include "views/views.h"
#include "wire/json.h"

namespace slurmlens::cli {
namespace {

absl::StatusOr<Screen> ModelsScreen(Client& client, const Arguments& arguments,
                                    const Style& style) {
  v1::ListGpuModelsRequest request;
  request.set_partition(arguments.partition);
  request.set_gpu_model(arguments.gpu_model);
  ASSIGN_OR_RETURN(const auto reply, client.List<v1::ListGpuModelsResponse>(request));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  const bool narrow = style.width < 100;
  Table table({{"MODEL", Column::kElastic},
               {"TOTAL", Column::kNumber},
               {narrow ? "ALLOC" : "ALLOCATED", Column::kNumber},
               {"IDLE", Column::kNumber},
               {"PLANNED", Column::kNumber},
               {"STRANDED", Column::kNumber},
               {"RESERVED", Column::kNumber},
               {narrow ? "OFF" : "POWERED_DOWN", Column::kNumber},
               {narrow ? "UNAVAIL" : "UNAVAILABLE", Column::kNumber}});
  for (const v1::GpuModel& model : reply.models()) {
    const v1::GpuCounts& gpus = model.gpus();
    table.Add({model.model(), Count(gpus.total()), Count(gpus.allocated()),
               Count(gpus.idle(), Color::kGreen), Count(gpus.planned(), Color::kYellow),
               Count(gpus.stranded(), Color::kYellow), Count(gpus.reserved(), Color::kCyan),
               Count(gpus.powered_down()), Count(gpus.unavailable(), Color::kRed)});
  }
  Screen screen;
  table.AppendTo(screen.lines, style);
  screen.lines.insert(
      screen.lines.end(),
      {Text(), fmt::format("Total used GPUs: {}/{}", reply.gpus().allocated(), reply.usable_gpus()),
       "Total utilization: " + (reply.has_utilization_ratio()
                                    ? fmt::format("{:.2f}%", 100 * reply.utilization_ratio())
                                    : "n/a")});
  return screen;
}

absl::StatusOr<Screen> ResourcesScreen(Client& client, const Arguments& arguments,
                                       const Style& style) {
  ASSIGN_OR_RETURN(const v1::ListNodesResponse reply, ListUsableNodes(client, arguments));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  Table table(
      {{"NODE"}, {"CPUS", Column::kNumber}, {"MEM", Column::kNumber}, {"GPUS", Column::kNumber}});
  for (const v1::Node& node : reply.nodes()) {
    const uint32_t gpus =
        node.has_idle_gpus_of_model() ? node.idle_gpus_of_model() : node.gpus().idle();
    table.Add({node.name(), Count(node.cpus().idle()), FormatBytes(node.memory().idle_bytes()),
               Count(gpus, Color::kGreen)});
  }
  Screen screen;
  table.AppendTo(screen.lines, style);
  return screen;
}

void AppendUsers(const v1::ListUsersResponse& reply, const Style& style, Lines& lines) {
  Table table({{"USER"}, {"RUNNING_GPUS", Column::kNumber}, {"PENDING_GPUS", Column::kNumber}});
  for (const v1::User& user : reply.users()) {
    const v1::JobGpus& gpus = user.gpus();
    if (gpus.running() + gpus.pending() > 0)
      table.Add({user.name(), Count(gpus.running()), Count(gpus.pending(), Color::kYellow)});
  }
  lines.emplace_back();
  table.AppendTo(lines, style);
}

// Adds "users" to the JSON object.
void AppendUsers(const v1::ListUsersResponse& reply, std::string& json) {
  std::vector<std::string> users;
  for (const v1::User& user : reply.users()) users.push_back(wire::ToJson(user));
  json.insert(json.size() - 1, fmt::format(R"(,"users":[{}])", Join(users, ",")));
}

}  // namespace

absl::StatusOr<Screen> GpusView(Client& client, const Arguments& arguments, const Style& style) {
  ASSIGN_OR_RETURN(Screen screen, (arguments.resources ? ResourcesScreen : ModelsScreen)(
                                      client, arguments, style));
  if (!arguments.verbose) return screen;
  v1::ListUsersRequest request;
  request.set_partition(arguments.partition);
  const auto users = client.List<v1::ListUsersResponse>(request);
  if (!users.ok()) {
    client.Note("users are not shown: " + MessageOf(users.status()));
    screen.exit_code = ExitCodeOf(users.status());
    return screen;
  }
  if (!arguments.gpu_model.empty()) client.Note("users' figures are for all models");
  arguments.json ? AppendUsers(*users, screen.json) : AppendUsers(*users, style, screen.lines);
  return screen;
}

}  // namespace slurmlens::cli
