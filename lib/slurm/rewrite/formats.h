#pragma once

// The parts of RewriteRecording, one for each format.

#include "model/gpus/gpu_gres.h"
#include "model/jobs/job.h"
#include "slurm/rewrite/rewrite.h"

namespace slurmlens::slurm {

// These leave Slurm's words for "no value" as they are.
std::string ReplaceValue(TextKind kind, std::string_view text, const ReplaceText& replace);
// "ana,-ben", or "ALL".
std::string ReplaceList(TextKind kind, std::string_view text, const ReplaceText& replace);
// "ana(6001)"
std::string ReplaceNameAndId(TextKind kind, std::string_view text, const ReplaceText& replace);

using Rewritten = absl::StatusOr<std::string>;

// Delimited tables.
Rewritten RewriteSinfo(std::string_view output, const ReplaceText& replace);
Rewritten RewriteSqueue(std::string_view output, const ReplaceText& replace);
Rewritten RewriteSteps(std::string_view output, const ReplaceText& replace);
Rewritten RewriteSacct(std::string_view output, const ReplaceText& replace);
// Of `sacctmgr`, `sshare` and `sprio`.
Rewritten RewriteBarTable(std::string_view output, std::string_view header,
                          const ReplaceText& replace);

// The forms of `scontrol show`.
Rewritten RewriteRecords(std::string_view output, std::string_view first_key,
                         std::string_view late_key, const ReplaceText& replace);
Rewritten RewriteConfig(std::string_view output, std::string_view version_key,
                        const ReplaceText& replace);
Rewritten RewriteTopology(std::string_view output);
Rewritten RewritePastUses(std::string_view output, const ReplaceText& replace);
Rewritten RewritePlacements(std::string_view output, const JobTable& queue,
                            const GpuGres& gpu_gres);

}  // namespace slurmlens::slurm
