#pragma once

#include "model/jobs/job.h"
#include "model/site/node.h"

namespace slurmlens::usage {

// Under select/linear, Slurm shows no GPU as used. This allocates those that the jobs hold.
NodeTable WithGpusOfJobs(NodeTable nodes, const JobTable& jobs);

}  // namespace slurmlens::usage
