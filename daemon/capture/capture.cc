#include "capture/capture.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sysexits.h>

#include <filesystem>
#include <set>

#include "base/shell.h"
#include "base/text.h"
#include "base/utf8.h"
#include "capture/pseudonyms.h"
#include "capture/recorder.h"
#include "slurm/rewrite/rewrite.h"

namespace slurmlens::capture {
namespace {

// Only its owner can read a new one, as it may hold what PrivateData hides.
absl::Status MakeEmptyFolder(const std::string& folder) {
  if (mkdir(folder.c_str(), 0700) == 0) return absl::OkStatus();
  if (errno != EEXIST) return SystemError("cannot make " + folder);
  std::error_code error;
  if (std::filesystem::is_directory(folder, error) && std::filesystem::is_empty(folder, error))
    return absl::OkStatus();
  return Invalid("{} exists and is not an empty folder", folder);
}

absl::Status WriteFiles(const std::string& folder, const Recordings& recordings) {
  for (const auto& [name, text] : recordings.files) {
    const std::string path = fmt::format("{}/{}", folder, name);
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
    if (!file || !WriteWhole(file.get(), text)) return SystemError("cannot write " + path);
  }
  return absl::OkStatus();
}

// A file whose names cannot be found is left out.
Pseudonyms ReplaceNames(Recordings& recordings, const GpuGres& gpu_gres) {
  const JobTable none;
  const JobTable& queue = recordings.snapshot.jobs ? *recordings.snapshot.jobs : none;
  Pseudonyms pseudonyms;
  const ReplaceText collect = [&](TextKind kind, std::string_view text) {
    pseudonyms.Collect(kind, text);
    return std::string(text);
  };
  for (auto& [name, text] : recordings.files) {
    text = ToText(text);
    slurm::RewriteRecording(name, text, collect, queue, gpu_gres).IgnoreError();
  }
  pseudonyms.Assign();
  std::map<std::string, std::string> rewritten;
  for (auto& [name, text] : recordings.files) {
    absl::StatusOr<std::string> replaced =
        name == collect::kGpuUsageRecording
            ? std::move(text)
            : slurm::RewriteRecording(
                  name, text, std::bind_front(&Pseudonyms::Replace, &pseudonyms), queue, gpu_gres);
    if (replaced.ok()) {
      rewritten[name] = *std::move(replaced);
    } else {
      recordings.missing[name] = MessageOf(replaced.status());
    }
  }
  recordings.files = std::move(rewritten);
  return pseudonyms;
}

// Sites often name a partition or a QOS after the group that owns it.
std::set<std::string> KeptNamesOfPeople(const Snapshot& snapshot, const Pseudonyms& pseudonyms) {
  std::set<std::string> names;
  const auto check = [&](const std::string& name) {
    if (pseudonyms.QuotesName(name)) names.insert(name);
  };
  if (snapshot.nodes) {
    for (const Partition& partition : snapshot.nodes->partitions) check(partition.name);
    for (const Node& node : snapshot.nodes->nodes) {
      check(node.name);
      std::ranges::for_each(node.features, check);
    }
  }
  if (snapshot.accounting.qos) {
    for (const auto& [name, qos] : snapshot.accounting.qos->by_name) check(name);
  }
  return names;
}

// With the settings that change the figures.
std::string ReplayCommand(const std::string& folder, const Options& options) {
  std::vector<std::string> words = {"slurmlensd", "--replay", folder, "--privacy", "open"};
  if (const std::string gres = Join(options.sources.gpu_gres.names(), ","); gres != "gpu")
    words.insert(words.end(), {"--gpu-gres", gres});
  if (const auto& features = options.counting.gpu_model_features; !features.empty())
    words.insert(words.end(), {"--gpu-model-features", Join(features, ",")});
  const auto add_time = [&](const char* flag, Duration time, Duration usual) {
    if (time != usual) words.insert(words.end(), {flag, fmt::format("{}", Seconds(time))});
  };
  add_time("--history", RecordedTime(options), std::chrono::hours(24));
  if (options.sources.gpu_usage.is_on()) {
    add_time("--gpu-usage-window", options.sources.gpu_usage.window, std::chrono::minutes(30));
    words.insert(words.end(),
                 {"--gpu-unused-below", fmt::format("{}", options.counting.gpu_unused_below)});
  }
  return ShellLine(words);
}

int FailCapture(const absl::Status& error, int code) {
  LogError("--capture: " + MessageOf(error));
  return code;
}

}  // namespace

int WriteFolder(const CommandLine& line, const Options& options) {
  const std::string& folder = line.capture_folder;
  if (const absl::Status made = MakeEmptyFolder(folder); !made.ok())
    return FailCapture(made, EX_CANTCREAT);
  // The sources' own lines would repeat what is said below.
  if (options.log_level != LogLevel::kDebug) SetLogLevel(LogLevel::kError);
  Recordings recordings = RecordCluster(options);
  std::set<std::string> kept;
  if (!line.keep_names)
    kept =
        KeptNamesOfPeople(recordings.snapshot, ReplaceNames(recordings, options.sources.gpu_gres));
  for (const auto& [name, id] :
       {std::pair("sinfo.txt", SourceId::kNodes), std::pair("squeue.txt", SourceId::kJobs)}) {
    if (recordings.files.contains(name)) continue;
    const std::string cause = recordings.missing.contains(name)
                                  ? recordings.missing[name]
                                  : MessageOf(recordings.snapshot.health(id).status);
    return FailCapture(
        Unavailable("nothing was written, for lack of {}: {}; try --doctor", name, cause),
        EX_UNAVAILABLE);
  }
  if (const absl::Status written = WriteFiles(folder, recordings); !written.ok())
    return FailCapture(written, EX_CANTCREAT);

  const auto say = [](const std::string& text) { fmt::print("{}\n", Printable(text)); };
  for (const auto& [name, cause] : recordings.missing)
    say(fmt::format("Left out {}: {}", name, cause));
  say(fmt::format("Wrote {} to {}.", Plural(recordings.files.size(), "file"), folder));
  say(line.keep_names
          ? "They hold every name, command and path as Slurm printed it."
          : "People, accounts, reservations and jobs' text are replaced. The cluster, nodes, "
            "partitions and QOS keep their names.");
  if (!kept.empty())
    say("Of those, these are named after a user, an account or a group: " + Join(kept, ", "));
  if (const usage::Visibility seen =
          VisibilityOf(recordings.snapshot, options.serving.policy, /*admin=*/true);
      !seen.has_all_jobs || !seen.has_all_accounting || !seen.has_all_associations ||
      !seen.has_all_reservations) {
    say("PrivateData hides a part of the cluster from this account, and a replay cannot tell that. "
        "For all of it, capture as an operator.");
  }
  say("To serve them: " + ReplayCommand(folder, options));
  return EX_OK;
}

}  // namespace slurmlens::capture
