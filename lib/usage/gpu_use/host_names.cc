#include "usage/gpu_use/host_names.h"

namespace slurmlens::usage {
namespace {

// Without its domain. An IP address has no short form.
std::string_view ShortName(std::string_view host) {
  return host.find_first_not_of("0123456789.") == host.npos ? host : Cut(host, '.').first;
}

}  // namespace

HostNames::HostNames(const Cluster& cluster) {
  entries_.reserve(cluster.nodes().size());
  for (uint32_t position = 0; position < cluster.nodes().size(); ++position) {
    const NodeUsage& node = cluster.nodes()[position];
    if (node.node->gpus.empty()) continue;
    const std::string_view name = node.node->name;
    const std::string_view host = node.details->host_name.empty() ? name : node.details->host_name;
    Add(host, Match::kHostName, position);
    if (ShortName(host) != host) Add(ShortName(host), Match::kShortHostName, position);
    if (name != host) {
      Add(name, Match::kNodeName, position);
      Add(ShortName(name), Match::kShortNodeName, position);
    }
    const std::string_view address = node.details->address;
    if (!address.empty() && address != host) Add(address, Match::kAddress, position);
  }
}

void HostNames::Add(std::string_view name, Match match, uint32_t node) {
  Entry& entry = entries_.try_emplace(ToLower(name), Entry{match, node}).first->second;
  if (match < entry.match) entry = {match, node};
  if (match == entry.match && entry.node != node) entry.node = kUnknownNode;
}

uint32_t HostNames::Find(const std::string& host) const {
  auto found = entries_.find(host);
  if (found == entries_.end()) found = entries_.find(std::string(ShortName(host)));
  return found == entries_.end() ? kUnknownNode : found->second.node;
}

}  // namespace slurmlens::usage
