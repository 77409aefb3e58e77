#pragma once

// Rewrites the output of Slurm's commands with people's text replaced, for --capture.
//
// Nothing is copied that is not known to be harmless. Each output is read with the daemon's own
// reader, and only the fields that the parsers use are written again. So a wrapper's banner, or a
// field that a later release adds, cannot bring a name along.

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "model/gpus/gpu_gres.h"
#include "model/jobs/job.h"
#include "slurm/rewrite/replaced_text.h"

namespace slurmlens::slurm {

// `recording` is the file's name in a replay folder. Fails for one that has no rule, and for output
// that cannot be read. `queue` was read in the same capture.
absl::StatusOr<std::string> RewriteRecording(std::string_view recording, std::string_view output,
                                             const ReplaceText& replace, const JobTable& queue,
                                             const GpuGres& gpu_gres);

// One table with the rows of several runs of `sinfo`.
absl::StatusOr<std::string> MergeSinfoOutputs(std::span<const std::string> outputs);

}  // namespace slurmlens::slurm
