#include "collect/slurm_sources.h"

#include "slurm/scontrol.h"
#include "slurm/sinfo.h"
#include "slurm/squeue.h"
#include "slurm/values.h"

namespace slurmlens::collect {
namespace {

// The version of Slurm's commands, or nothing if they do not say. It costs the controller no RPC.
absl::StatusOr<std::string> SupportedVersion(CommandRunner& runner) {
  const absl::StatusOr<std::string> output =
      runner.Capture({"sinfo", {"--version"}, "version.txt"});
  const std::optional<slurm::Version> version = slurm::ParseVersion(output.value_or(""));
  if (!version) return "";
  RETURN_IF_ERROR(slurm::CheckSupported(*version));
  return version->text;
}

// Reads the parts of the layout one by one, so that one that Slurm refuses costs only itself.
class LayoutReader {
 public:
  LayoutReader(CommandRunner& runner, Layout last) : runner_(runner), layout_(std::move(last)) {}

  template <typename T>
  void Read(const std::string& entity, absl::StatusOr<slurm::Parsed<T>> (*parse)(std::string_view),
            std::shared_ptr<const T> Layout::*part) {
    // A controller that did not answer once will not answer three more times.
    if (absl::IsDeadlineExceeded(reading_.status) || absl::IsCancelled(reading_.status)) return;
    const absl::StatusOr<std::string> output =
        runner_.Capture({"scontrol", {"--all", "show", entity}, "scontrol-" + entity + ".txt"});
    absl::StatusOr<slurm::Parsed<T>> parsed = output.ok() ? parse(*output) : output.status();
    reading_.status.Update(Annotate("scontrol show " + entity, parsed.status()));
    if (!parsed.ok()) return;
    if (reading_.skipped.count == 0) reading_.skipped.first_error = parsed->skipped.first_error;
    reading_.skipped.count += parsed->skipped.count;
    layout_.*part = std::make_shared<const T>(std::move(parsed->value));
  }

  Reading Finish() && {
    reading_.apply = [layout = std::move(layout_)](Snapshot& snapshot) {
      snapshot.layout = layout;
    };
    return std::move(reading_);
  }

 private:
  CommandRunner& runner_;
  Layout layout_;
  Reading reading_;
};

}  // namespace

Source NodesSource(CommandRunner& runner) {
  return [&runner](const Snapshot& current) -> Reading {
    // An upgrade shows as a failed refresh, so the version is asked for again only after one.
    const absl::StatusOr<std::string> version = current.health(SourceId::kNodes).up()
                                                    ? current.nodes->slurm_version
                                                    : SupportedVersion(runner);
    if (!version.ok()) return {.status = version.status()};
    absl::StatusOr<NodeTable> table = runner.Read<slurm::SinfoReader>(
        {"sinfo",
         {"--all", "--local", "--Node", "--Format=" + slurm::SinfoFormat(FreshSeparator())},
         "sinfo.txt"});
    if (table.ok()) table->slurm_version = *version;
    return ReadingOf(std::move(table), &Snapshot::nodes);
  };
}

Command SqueueCommand(std::string_view version) {
  // The format goes through the environment, which other users cannot read.
  return {"squeue",
          {"--all", "--local", "--states=all", "--sort=i"},
          "squeue.txt",
          {"SQUEUE_FORMAT2=" +
           slurm::SqueueFormat(FreshSeparator(),
                               slurm::ParseVersion(version).value_or(slurm::Version()).release)}};
}

Source JobsSource(CommandRunner& runner) {
  return [&runner](const Snapshot& current) -> Reading {
    // A cache file's version need not be that of the commands.
    const bool known = current.nodes && !current.health(SourceId::kNodes).from_cache;
    absl::StatusOr<std::string> version = known ? current.nodes->slurm_version : "";
    if (!current.health(SourceId::kJobs).up() && !current.health(SourceId::kNodes).up()) {
      version = SupportedVersion(runner);
    }
    if (!version.ok()) return {version.status()};
    return ReadingOf(runner.Read<slurm::SqueueReader>(SqueueCommand(*version)), &Snapshot::jobs);
  };
}

Source LayoutSource(CommandRunner& runner) {
  return [&runner](const Snapshot& current) {
    LayoutReader reader(runner, current.layout);
    reader.Read("config", slurm::ParseConfig, &Layout::config);
    reader.Read("partitions", slurm::ParsePartitions, &Layout::partitions);
    reader.Read("nodes", slurm::ParseNodeDetails, &Layout::nodes);
    reader.Read("reservations", slurm::ParseReservations, &Layout::reservations);
    return std::move(reader).Finish();
  };
}

}  // namespace slurmlens::collect
