#include "usage/counting/node_outage.h"

#include <cctype>

#include "base/text.h"
#include "usage/counting/cluster.h"

namespace slurmlens::usage {
namespace {

// For each of kOutageClasses in turn, the starts of the words that mean it. The first decides.
constexpr std::string_view kTroubleWords[] = {
    "not responding,resumetimeout",
    "xid,gpu,gres,nvlink,nvswitch,nvidia,dcgm,rocm",
    "low realmemory,low socket,low cpus,low tmpdisk,invalid,mismatch",
    "kill task failed,prolog,epilog,batch job complete failure,duplicate jobid,unkillable",
    "nhc,health",
    "psu,dimm,ecc,disk,nvme,fan,thermal,temperat,power sup,board,bmc,hardware,hw,rma,memory,cpu",
    "network,infiniband,ib,hca,link,cable,switch,lustre,nfs,gpfs,mount",
    "reboot,unexpectedly rebooted",
    "maint,update,upgrade,patch,firmware,reinstall,reimag,install,test,benchmark"};

bool HasWordStarting(std::string_view text, std::string_view start) {
  for (size_t at = 0; (at = text.find(start, at)) != text.npos; ++at) {
    if (at == 0 || !std::isalpha(static_cast<unsigned char>(text[at - 1]))) return true;
  }
  return false;
}

}  // namespace

std::string_view OutageOf(const Node& node) {
  if (node.state == "DOWN") return "down";
  if (Contains(node.flags, "FAIL")) return "failing";
  if (!Contains(node.flags, "DRAIN")) return "";
  return node.allocated_cpus > 0 || Contains(node.flags, "COMPLETING") ? "draining" : "drained";
}

std::string_view StatusOf(const NodeUsage& usage) {
  const std::string_view outage = OutageOf(*usage.node);
  return outage.empty() ? kNodeStateNames[NodeStateIndex(usage, /*closed=*/false)] : outage;
}

std::string_view OutageClassOf(std::string_view reason) {
  const std::string text = ToLower(reason);
  for (size_t i = 0; i < std::size(kTroubleWords); ++i) {
    for (const std::string_view start : Split(kTroubleWords[i], ",")) {
      if (HasWordStarting(text, start)) return kOutageClasses[i];
    }
  }
  return kOutageClasses.back();
}

std::string_view WordOfOutageClass(std::string_view outage_class) {
  if (outage_class != kOutageClasses.back() && OutageClassOf(outage_class) == outage_class)
    return outage_class;
  const size_t index = std::ranges::find(kOutageClasses, outage_class) - kOutageClasses.begin();
  return index < std::size(kTroubleWords) ? Cut(kTroubleWords[index], ',').first : "";
}

}  // namespace slurmlens::usage
