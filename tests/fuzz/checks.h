#pragma once

// What must hold for anything that a parser accepts. Each runs the code that comes after the
// parser, and aborts if a rule is broken.

#include "model/snapshot.h"
#include "slurm/commands/sacct.h"

namespace slurmlens::fuzz {

void Require(bool holds);

// Each takes the parts of the snapshot that it is not given from a fixture.
void Check(NodeTable nodes);
void Check(JobTable jobs);
void Check(slurm::AccountedJobs accounted);
void Check(ControllerConfig config);
void Check(NodeLayout nodes);
void Check(std::vector<Partition> partitions);
void Check(std::vector<Reservation> reservations);
void Check(Associations associations);
void Check(QosTable qos);
void Check(PastUses past_uses);
void Check(SchedulerStatistics scheduler);
void Check(FairShares fair_shares);
void Check(Licenses licenses);
void Check(Topology topology);

}  // namespace slurmlens::fuzz
