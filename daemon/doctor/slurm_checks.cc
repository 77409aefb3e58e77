// Slurm's commands, and the daemons behind them.

#include <cstdlib>

#include "base/text.h"
#include "collect/process/installation.h"
#include "doctor/checks.h"
#include "slurm/commands/errors.h"
#include "slurm/values/scalars.h"

namespace slurmlens::doctor {
namespace {

using Asks = CommandRun::Asks;

constexpr std::string_view kSlurmConfCure =
    "Set SLURM_CONF to the cluster's slurm.conf, or SLURM_CONF_SERVER without one. For the "
    "service, "
    "add Environment=SLURM_CONF=FILE with `systemctl edit slurmlensd`.";

struct Cause {
  std::string_view subject;
  bool (*is_meant_by)(std::string_view error);
  std::string_view meaning;
  std::string_view cure;
};

// Each of these hides those after it.
constexpr Cause kControllerCauses[] = {
    {"slurm.conf", slurm::MeansNoConfiguration, "Slurm's commands have no usable configuration",
     kSlurmConfCure},
    {"MUNGE", slurm::MeansNoMunge, "munged does not answer on this host",
     "Start it: systemctl start munge"},
    {"controller", slurm::MeansOtherRelease, "slurmctld does not speak the commands' release",
     "Set slurm-bin to the folder of the commands that belong to this cluster."},
    {"MUNGE", slurm::MeansRefusedCredential, "slurmctld refuses this host's credentials",
     "Give this host the controller's munge.key, restart munged, and compare the two clocks."},
    {"controller", slurm::MeansNoController, "slurmctld is down or cannot be reached",
     "Start slurmctld. If it runs, check SlurmctldHost in slurm.conf and the firewall: scontrol "
     "ping"}};

constexpr std::string_view kSlurmdbdCure =
    "Start slurmdbd. If it runs, check AccountingStorageHost in slurm.conf and the firewall. To "
    "serve jobs without it, set slurmdbd-private-data.";

// The errors of the runs that `selects` takes.
std::vector<std::string> ErrorsOf(std::span<const CommandRun> runs, const auto& selects) {
  std::vector<std::string> errors;
  for (const CommandRun& run : runs) {
    if (!run.status.ok() && selects(run)) errors.push_back(MessageOf(run.status));
  }
  return errors;
}

bool HasAnswered(std::span<const CommandRun> runs, Asks daemon) {
  return std::ranges::any_of(
      runs, [&](const CommandRun& run) { return run.asks == daemon && run.status.ok(); });
}

void CheckVersion(const Snapshot& snapshot) {
  const auto& version = snapshot.commands_version;
  if (!version) return ReportUnknown("version", "`sinfo --version` did not tell it");
  if (const absl::Status supported = slurm::CheckSupported(*version); !supported.ok())
    return ReportFailure("version", MessageOf(supported),
                         "Upgrade Slurm, or set slurm-bin to newer commands.");
  ReportGood("version", "Slurm " + version->text);
}

// False if the cause also keeps commands from slurmdbd.
bool CheckController(const Snapshot& snapshot, std::span<const CommandRun> runs,
                     std::vector<std::string>& explained) {
  if (HasAnswered(runs, Asks::kController)) {
    const auto& config = snapshot.layout.config;
    ReportGood("MUNGE", "slurmctld accepts this account's credentials");
    ReportGood("controller", config ? fmt::format("slurmctld {} of the cluster {} answers",
                                                  config->slurm_version, config->cluster_name)
                                    : "slurmctld answers");
    return true;
  }
  const auto errors =
      ErrorsOf(runs, [](const CommandRun& run) { return run.asks != Asks::kSlurmdbd; });
  for (const Cause& cause : kControllerCauses) {
    const auto error = std::ranges::find_if(errors, cause.is_meant_by);
    if (error == errors.end()) continue;
    ReportFailure(cause.subject, fmt::format("{}: {}", cause.meaning, *error), cause.cure);
    explained = errors;
    if (cause.subject == "controller") return true;
    ReportUnknown("controller", "it could not be asked");
    return false;
  }
  const auto timeouts = ErrorsOf(runs, [](const CommandRun& run) {
    return run.asks != Asks::kSlurmdbd && absl::IsDeadlineExceeded(run.status);
  });
  if (timeouts.empty()) {
    ReportUnknown("controller", "no command reached it");
  } else {
    ReportFailure(
        "controller", "slurmctld is down, hung or very slow: " + timeouts[0],
        "Try `scontrol ping` and `sdiag`. The daemon itself waits for as long as command-timeout.");
    explained = errors;
  }
  return true;
}

void CheckSlurmdbd(const Snapshot& snapshot, std::span<const CommandRun> runs,
                   std::vector<std::string>& explained) {
  if (snapshot.layout.config && !snapshot.layout.config->has_accounting)
    return ReportGood("slurmdbd",
                      "this cluster has none, so there are no limits, and no jobs from before the "
                      "daemon's start");
  const auto errors = ErrorsOf(runs, [](const CommandRun& run) {
    return run.asks == Asks::kSlurmdbd &&
           (absl::IsDeadlineExceeded(run.status) || slurm::MeansNoSlurmdbd(MessageOf(run.status)));
  });
  explained.insert(explained.end(), errors.begin(), errors.end());
  if (!errors.empty()) {
    ReportFailure("slurmdbd", "slurmdbd is down or cannot be reached: " + errors[0], kSlurmdbdCure);
  } else if (HasAnswered(runs, Asks::kSlurmdbd)) {
    ReportGood("slurmdbd", "slurmdbd answers");
  } else {
    ReportUnknown("slurmdbd", "no command reached it");
  }
}

}  // namespace

void CheckPrograms(const Options& options) {
  std::vector<std::string> programs = {"sinfo", "squeue", "scontrol", "sacct", "sacctmgr"};
  if (options.sources.requested.contains(SourceId::kScheduler)) programs.emplace_back("sdiag");
  if (options.sources.requested.contains(SourceId::kFairShare)) programs.emplace_back("sshare");
  std::vector<std::string> found;
  std::vector<std::string> errors;
  for (const std::string& program : programs) {
    const auto file = collect::FindProgram(program, options.commands.slurm_bin);
    file.ok() ? found.push_back(*file) : errors.push_back(MessageOf(file.status()));
  }
  constexpr std::string_view kCure =
      "Install Slurm's client commands, or set slurm-bin to their folder. The service reads no "
      "login profile.";
  if (found.empty()) return ReportFailure("commands", "Slurm is not found: " + errors[0], kCure);
  ReportGood("commands", Join(found, ", "));
  if (!errors.empty()) ReportWarning("commands", Join(errors, ". "), kCure);
  if (const char* file = std::getenv("SLURM_CONF");
      file != nullptr && collect::CheckSlurmConf().ok())
    ReportGood("environment",
               fmt::format("SLURM_CONF is {}; the service needs the same in its unit", file));
}

std::vector<std::string> CheckSlurm(const Snapshot& snapshot, std::span<const CommandRun> runs) {
  std::vector<std::string> explained;
  CheckVersion(snapshot);
  if (CheckController(snapshot, runs, explained)) {
    CheckSlurmdbd(snapshot, runs, explained);
  } else {
    ReportUnknown("slurmdbd", "it could not be asked");
    explained = ErrorsOf(runs, [](const CommandRun&) { return true; });
  }
  return explained;
}

}  // namespace slurmlens::doctor
