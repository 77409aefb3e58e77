#include "store/outages.h"

#include "store/connection.h"

namespace slurmlens::store {

NodeOutages ReadOutages(Connection& connection) {
  NodeOutages outages;
  for (Rows rows = connection.Query("SELECT node, kind, since, reason FROM outages");
       rows.Next();) {
    outages.emplace(rows.Bytes(0),
                    NodeOutage{static_cast<EventKind>(rows.Number(1)),
                               static_cast<UnixTime>(rows.Number(2)), std::string(rows.Bytes(3))});
  }
  return outages;
}

void SaveOutage(Connection& connection, std::string_view node, const NodeOutage& outage) {
  connection.Execute(
      "REPLACE INTO past_outages SELECT node, 0, since, ?1, kind = ?2, reason FROM outages "
      "WHERE node = ?3 AND since < ?1",
      outage.since, static_cast<int>(EventKind::kNodeDown), node);
  if (outage.kind == EventKind::kNodeResumed)
    return connection.Execute("DELETE FROM outages WHERE node = ?", node);
  connection.Execute("REPLACE INTO outages VALUES (?, ?, ?, ?)", node,
                     static_cast<int>(outage.kind), outage.since, outage.reason);
}

void AddPastOutage(Connection& connection, const Outage& outage) {
  connection.Execute("INSERT OR IGNORE INTO past_outages VALUES (?, ?, ?, ?, ?, ?)", outage.node,
                     outage.from_accounting, outage.start_time, *outage.end_time, outage.is_down,
                     outage.reason);
}

void DropPastOutages(Connection& connection, UnixTime before) {
  connection.Execute("DELETE FROM past_outages WHERE until < ?", before);
}

std::vector<Outage> OutagesOfNode(Connection& connection, std::string_view node, UnixTime since,
                                  bool with_accounted, size_t most) {
  std::vector<Outage> outages;
  for (Rows rows = connection.Query(
           "SELECT since, until, is_down, reason, from_accounting FROM past_outages AS own "
           "WHERE node = ?1 AND until >= ?2 AND iif(from_accounting, ?3, NOT ?3 OR NOT EXISTS "
           "(SELECT 1 FROM past_outages WHERE node = ?1 AND from_accounting = 1 "
           "AND since < own.until AND until > own.since)) "
           "UNION ALL SELECT since, 0, kind = ?4, reason, 0 FROM outages WHERE node = ?1 "
           "ORDER BY since DESC LIMIT ?5",
           node, since, with_accounted, static_cast<int>(EventKind::kNodeDown), most);
       rows.Next();) {
    Outage& outage =
        outages.emplace_back(Outage{.node = std::string(node),
                                    .start_time = static_cast<UnixTime>(rows.Number(0)),
                                    .is_down = rows.Number(2) != 0,
                                    .reason = std::string(rows.Bytes(3)),
                                    .from_accounting = rows.Number(4) != 0});
    if (rows.Number(1) != 0) outage.end_time = rows.Number(1);
  }
  std::ranges::reverse(outages);
  return outages;
}

}  // namespace slurmlens::store
