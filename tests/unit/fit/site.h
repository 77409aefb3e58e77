#pragma once

// A small cluster that a test describes in Slurm's own words, and the answers about it in short.

#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "slurmlens/v1/slurmlens.pb.h"
#include "support/slurm_output.h"

namespace slurmlens::test {

// A node with 64 CPUs, 1G and 8 a100 GPUs. Each GPU in use has one CPU.
SinfoRow GpuNode(const std::string& name, int used, const std::string& partition = "main");

// A job on one node with one CPU for each GPU. It ends `minutes` from now.
SqueueRow Running(SqueueRow row, int gpus, int minutes = 60);

// An eligible job like that, with a time limit of an hour.
SqueueRow Pending(SqueueRow row, int gpus);

// The time is 10000. ana and ben are in the account vision, which is under science.
struct Site {
  std::vector<SinfoRow> nodes = {GpuNode("n1", 0), GpuNode("n2", 6), GpuNode("n3", 4)};
  std::vector<SqueueRow> jobs;
  std::string config;                     // Lines of `scontrol show config`.
  std::string main;                       // Settings of the default partition.
  std::vector<std::string> partitions;    // Others: a name, then settings.
  std::vector<std::string> details;       // Likewise, for `scontrol show nodes`.
  std::vector<std::string> reservations;  // Likewise.
  std::string normal;                     // Columns of the default QOS.
  std::vector<std::string> qos;           // Rows of others.
  std::string ana;                        // Columns of an association, as are the next two.
  std::string vision;
  std::string science;
  std::vector<std::string> associations;  // Rows of others.
  std::string past_use;                   // Of vision: "GrpWall=60(30.00)".
  std::string topology;                   // The output of `scontrol show topology`.
  std::string licenses = "LicenseName=solver Total=2 Used=0 Free=2";
  std::vector<std::string> failing;  // Recordings.
  std::optional<uint32_t> caller;    // Every uid is ana's.
};

// Each request is in protobuf's text format. An error throws, and so fails the test.
v1::FindCapacityResponse Fit(const Site& site, const std::string& request);
v1::ListLimitsResponse LimitsAt(const Site& site, const std::string& request);
v1::ListReservationsResponse ReservationsAt(const Site& site, const std::string& request);
v1::Job JobAt(const Site& site, const std::string& id);

// Its advice while its owner's groups are being looked up, and then in the same snapshot with them.
std::pair<std::string, std::string> AdviceAsGroupsArrive(const Site& site, const std::string& id);
// Whether one has room on the idle GPUs of the only partition and model.
bool AWaitingJobFits(const Site& site);

// Such as "NOT_FOUND: why", or "OK".
std::string FitError(const Site& site, const std::string& request);

// "idle n2: --partition=main --gres=gpu:1"
std::string Brief(const v1::PartitionFit& fit);
// "qos normal MaxTRESPerUser 6/8", with what is used only if that is told.
std::string Brief(const v1::Limit& limit);

// The best offer in brief. Or else "wait: " or "never: ", and then the first blocker's rule, or its
// limit in brief and "+2" for what the job needs of that.
std::string Verdict(const Site& site, const std::string& request);

// The nodes of the best offer, or else the verdict.
std::string Nodes(const Site& site, const std::string& request);

// The first blocker's message, or "it fits".
std::string Why(const Site& site, const std::string& request);

// The estimates: "main n1,n2 13600; other n3 17200".
std::string Later(const Site& site, const std::string& request);

// The offer for the nearest request in brief, or "nothing".
std::string Nearest(const Site& site, const std::string& request);

}  // namespace slurmlens::test
