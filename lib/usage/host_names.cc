#include "usage/host_names.h"

namespace slurmlens::usage {
namespace {

// Without its domain. An IP address has no short form.
std::string_view ShortName(std::string_view host) {
  return host.find_first_not_of("0123456789.") == host.npos ? host : Cut(host, '.').first;
}

}  // namespace

HostNames::HostNames(const Cluster& cluster) {
  entries_.reserve(cluster.nodes().size());
  for (const NodeUsage& node : cluster.nodes()) {
    if (node.node->gpus.empty()) continue;
    const std::string_view name = node.node->name;
    const std::string_view host = node.details->host_name.empty() ? name : node.details->host_name;
    Add(host, Match::kHostName, node);
    if (ShortName(host) != host) Add(ShortName(host), Match::kShortHostName, node);
    if (name != host) {
      Add(name, Match::kNodeName, node);
      Add(ShortName(name), Match::kShortNodeName, node);
    }
    const std::string_view address = node.details->address;
    if (!address.empty() && address != host) Add(address, Match::kAddress, node);
  }
}

void HostNames::Add(std::string_view name, Match match, const NodeUsage& node) {
  Entry& entry = entries_.try_emplace(ToLower(name), Entry{match, &node}).first->second;
  if (match < entry.match) entry = {match, &node};
  if (match == entry.match && entry.node != &node) entry.node = nullptr;
}

const NodeUsage* HostNames::Find(std::string_view host) const {
  auto found = entries_.find(std::string(host));
  if (found == entries_.end()) found = entries_.find(std::string(ShortName(host)));
  return found == entries_.end() ? nullptr : found->second.node;
}

}  // namespace slurmlens::usage
