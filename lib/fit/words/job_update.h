#pragma once

// What the owner of a waiting job can change with `scontrol update`, and how that is spelled.

#include <string>
#include <vector>

#include "fit/job/attempt.h"

namespace slurmlens::fit {

class JobUpdate {
 public:
  // `context.job` is the job, and `request` what it asks for now. The arguments must outlive it.
  JobUpdate(const FitContext& context, const Request& request);

  // Those that the job asks for now. Null if it has no GPUs.
  const GpuKind* gpus() const { return kind_; }

  bool ChangesPartition(const Submission& submission) const;
  bool ChangesModel(const Attempt& attempt) const;
  // The fields for its partition, account, QOS and reservation, where they change.
  std::vector<std::string> Moves(const Submission& submission) const;
  // How long it could run there: Slurm ends a job with its reservation. It may be kNoEnd.
  int64_t SecondsLeftIn(const Submission& submission) const;

  // Whether the job can be given that size and those GPUs.
  bool CanResize(const Attempt& attempt) const;
  bool CanSetNodes() const;
  // Whether it can be given all that the offer adds.
  bool CanBecome(const Offer& offer) const;

  // The line that makes the job what is offered, quoted for a shell. With `on_any_nodes` it also
  // drops the nodes that the job requires.
  std::string Command(const Offer& offer, bool on_any_nodes = false) const;

 private:
  bool CanChangeModel(const GpuKind& kind) const;
  bool NamesNodes(const Offer& offer) const;
  bool MayGainTime(const Offer& offer) const;

  const FitContext& context_;
  const Job& job_;
  const Request& request_;
  const GpuKind* const kind_;
};

}  // namespace slurmlens::fit
