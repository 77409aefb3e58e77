#include "commands/commands.h"
#include "display/words.h"
#include "filters/node_filters.h"

namespace slurmlens::cli {
namespace {

void AppendUsers(const v1::ListUsersResponse& reply, const Style& style, Lines& lines) {
  Table table({Fixed("USER"), Number("RUNNING_GPUS"), Number("PENDING_GPUS")});
  for (const v1::User& user : reply.users()) {
    const v1::JobGpus& gpus = user.gpus();
    if (gpus.running() + gpus.pending() > 0)
      table.Add({user.name(), Count(gpus.running()), Count(gpus.pending(), Color::kYellow)});
  }
  AppendParagraph(lines, table.Draw(style));
}

// Adds "users" to the JSON object.
void AppendUsers(const v1::ListUsersResponse& reply, std::string& json) {
  std::vector<std::string> users;
  for (const v1::User& user : reply.users()) users.push_back(wire::ToJson(user));
  json.insert(json.size() - 1, fmt::format(R"(,"users":[{}])", Join(users, ",")));
}

Lines DescribeFreed(const v1::GetFreedGpusResponse& reply, const Style& style) {
  if (reply.allocated_gpus() == 0) return {"No GPU is allocated here."};
  Table table(
      {Fixed("BY"), Number("GPUS"), Number("IN_ALL"), Number("MOST_ON_A_NODE"), Elastic("JOBS")});
  for (const v1::FreedGpus& step : reply.steps()) {
    const uint32_t more = step.jobs() - step.job_ids_size();
    table.Add({FormatLocalTime(step.time().seconds(), "%FT%T"), Count(step.gpus()),
               Count(step.gpus_by_then(), Color::kGreen), Count(step.most_on_a_node()),
               Join(step.job_ids(), ",") + (more > 0 ? fmt::format(" and {} more", more) : "")});
  }
  Lines lines = table.Draw(style);
  std::string text =
      fmt::format("Of {}, {} come free by their jobs' time limits.",
                  Plural(reply.allocated_gpus(), "allocated GPU"), reply.freed_gpus());
  for (const auto& [gpus, words] :
       {std::pair(reply.unavailable_gpus(), "On nodes that take no other job"),
        {reply.unlimited_gpus(), "Without a time limit"},
        {reply.unknown_gpus(), "Held by no known job"}}) {
    if (gpus > 0) text += fmt::format(" {}: {}.", words, gpus);
  }
  AppendParagraph(lines, Wrap({}, text, 0, style));
  return lines;
}

class GpusView : public View {
  Flags flags() override {
    return filters_.FlagsWith(
        {{"-v,--verbose", "", "Add each user's running and pending GPUs", &verbose_},
         {"-r,--resources", "", "Print what is left on each usable node instead", &resources_},
         {"--freed", "", "Print when the allocated GPUs come free instead", &freed_,
          FlagRules{.excludes = "--resources"}}});
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    ASSIGN_OR_RETURN(Screen screen, freed_       ? DrawFreed(client, style)
                                    : resources_ ? DrawResources(client, style)
                                                 : DrawModels(client, style));
    if (!verbose_) return screen;
    v1::ListUsersRequest request;
    request.set_partition(filters_.partition);
    const auto users = client.Call<v1::ListUsersResponse>(request);
    if (!users.ok()) {
      client.Note("users are not shown: " + MessageOf(users.status()));
      screen.exit_code = ExitCodeOf(users.status());
      return screen;
    }
    if (!filters_.gpu_model.empty()) client.Note("users' figures are for all models");
    output.json ? AppendUsers(*users, screen.json) : AppendUsers(*users, style, screen.lines);
    return screen;
  }

  absl::StatusOr<Screen> DrawModels(Client& client, const Style& style) const {
    v1::ListGpuModelsRequest request;
    request.set_partition(filters_.partition);
    request.set_gpu_model(filters_.gpu_model);
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::ListGpuModelsResponse>(request));
    if (output.json) return Screen::OfJson(reply);
    const bool narrow = style.width < 100;
    Table table({Elastic("MODEL"), Number("TOTAL"), Number(narrow ? "ALLOC" : "ALLOCATED"),
                 Number("IDLE"), Number("PLANNED"), Number("STRANDED"), Number("RESERVED"),
                 Number(narrow ? "OFF" : "POWERED_DOWN"),
                 Number(narrow ? "UNAVAIL" : "UNAVAILABLE")});
    for (const v1::GpuModel& model : reply.models()) {
      const v1::GpuCounts& gpus = model.gpus();
      table.Add({model.model(), Count(gpus.total()), Count(gpus.allocated()),
                 Count(gpus.idle(), Color::kGreen), Count(gpus.planned(), Color::kYellow),
                 Count(gpus.stranded(), Color::kYellow), Count(gpus.reserved(), Color::kCyan),
                 Count(gpus.powered_down()), Count(gpus.unavailable(), Color::kRed)});
    }
    Screen screen{table.Draw(style)};
    AppendParagraph(
        screen.lines,
        {fmt::format("Total used GPUs: {}/{}", reply.gpus().allocated(), reply.usable_gpus()),
         "Total utilization: " + (reply.has_utilization_ratio()
                                      ? fmt::format("{:.2f}%", 100 * reply.utilization_ratio())
                                      : "n/a")});
    return screen;
  }

  absl::StatusOr<Screen> DrawResources(Client& client, const Style& style) const {
    v1::ListNodesRequest request;
    request.set_fields(FieldsIfShown("name,cpus,memory,gpus,idle_gpus_of_model"));
    ASSIGN_OR_RETURN(const v1::ListNodesResponse reply, filters_.ListUsable(client, request));
    if (output.json) return Screen::OfJson(reply);
    Table table({Fixed("NODE"), Number("CPUS"), Number("MEM"), Number("GPUS")});
    for (const v1::Node& node : reply.nodes()) {
      const uint32_t gpus =
          node.has_idle_gpus_of_model() ? node.idle_gpus_of_model() : node.gpus().idle();
      table.Add({node.name(), Count(node.cpus().idle()), FormatBytes(node.memory().idle_bytes()),
                 Count(gpus, Color::kGreen)});
    }
    return Screen{table.Draw(style)};
  }

  absl::StatusOr<Screen> DrawFreed(Client& client, const Style& style) const {
    v1::GetFreedGpusRequest request;
    request.set_partition(filters_.partition);
    request.set_gpu_model(filters_.gpu_model);
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::GetFreedGpusResponse>(request));
    return output.json ? Screen::OfJson(reply) : Screen{DescribeFreed(reply, style)};
  }

  NodeFilters filters_;
  bool freed_ = false;
  bool verbose_ = false;
  bool resources_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeGpus() { return std::make_unique<GpusView>(); }

}  // namespace slurmlens::cli
