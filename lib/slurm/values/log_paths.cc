#include "slurm/values/log_paths.h"

#include <fmt/format.h>

#include "base/text.h"

namespace slurmlens::slurm {
namespace {

// Whether the job named no file. The commands then put one of these after its directory.
bool IsDefault(std::string_view path, const Job& job) {
  if (job.work_dir.empty() || !ConsumePrefix(path, job.work_dir) || !ConsumePrefix(path, "/slurm-"))
    return false;
  if (path == (IsInArray(job) ? "%A_%a.out" : "%j.out")) return true;
  // Up to 23.11 `squeue` prints the raw id for any job. The JSON gives a remainder's task as
  // NO_VAL.
  const fmt::format_int raw_id(job.raw_id);
  return (path.ends_with(".out") && path.substr(0, path.size() - 4) == raw_id.c_str()) ||
         (IsRemainder(job) && path == fmt::format("{}_4294967294.out", job.id.number));
}

std::string_view DefaultPath(const Job& job) {
  // Of a heterogeneous job, only the first component runs the script.
  if (!job.has_script || (job.id.kind == JobId::Kind::kComponent && job.id.index > 0)) return {};
  return IsInArray(job) ? "slurm-%A_%a.out" : "slurm-%j.out";
}

std::string_view TruePath(std::string_view printed, const Job& job) {
  if (printed == "(null)" || printed == "N/A") return {};
  return IsDefault(printed, job) ? DefaultPath(job) : printed;
}

}  // namespace

bool HasScript(const JobFields& fields) {
  // Recordings may lack the flag. Up to 23.11 `squeue` tells it by printing no error file.
  return fields.has_script.value_or(fields.stderr_path != "N/A");
}

LogPaths TrueLogPaths(const Job& job, const JobFields& fields) {
  // The JSON of 21.08 and 22.05 leaves the default out.
  const bool left_out = fields.stdout_path.empty() && fields.has_script && !job.work_dir.empty();
  return {left_out ? DefaultPath(job) : TruePath(fields.stdout_path, job),
          TruePath(fields.stderr_path, job)};
}

}  // namespace slurmlens::slurm
