#pragma once

// When nodes were down or drained. Each function runs within Database::Read or Write.

#include <map>
#include <string>
#include <vector>

#include "model/event.h"
#include "model/site/outage.h"

namespace slurmlens::store {

class Connection;

struct NodeOutage {
  EventKind kind;  // kNodeDown or kNodeDrained.
  UnixTime since;
  std::string reason;
};
using NodeOutages = std::map<std::string, NodeOutage, std::less<>>;

// Those that last.
NodeOutages ReadOutages(Connection& connection);
// Ends the node's last outage. One with kNodeResumed begins no other.
void SaveOutage(Connection& connection, std::string_view node, const NodeOutage& outage);

// Takes one that has ended, unless it is known.
void AddPastOutage(Connection& connection, const Outage& outage);
void DropPastOutages(Connection& connection, UnixTime before);

// The last `most` that had not ended by `since`, the first first. Accounting has the better times,
// so its outages replace those that the daemon saw.
std::vector<Outage> OutagesOfNode(Connection& connection, std::string_view node, UnixTime since,
                                  bool with_accounted, size_t most);

}  // namespace slurmlens::store
