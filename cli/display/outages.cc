#include "display/outages.h"

#include <map>

#include "base/shell.h"
#include "base/text.h"
#include "base/units.h"
#include "terminal/table.h"

namespace slurmlens::cli {

void AddOutages(const google::protobuf::RepeatedPtrField<v1::Outage>& outages, Facts& facts) {
  for (const v1::Outage& outage : outages) {
    const std::string start = LocalTime(outage.start_time());
    const std::string when =
        outage.has_end_time()
            ? fmt::format(
                  "for {} from {}",
                  FormatSeconds(outage.end_time().seconds() - outage.start_time().seconds()), start)
            : "since " + start;
    facts.AddWrapped("Outage", fmt::format("{} {}{}{}", outage.state(), when,
                                           outage.has_reason() ? ": " : "", outage.reason()));
  }
}

Lines DescribeReasons(const v1::ListNodeReasonsResponse& reply, const Style& style) {
  Table table({Elastic("REASON"), Fixed("USER"), Fixed("SINCE"), Number("NODES"), Number("GPUS"),
               Note("NODELIST")});
  for (const v1::NodeReason& one : reply.reasons()) {
    table.Add({one.reason().empty() ? "-" : one.reason(),
               one.users().empty() ? "-" : Join(one.users(), ","),
               one.has_since() ? FormatLocalTime(one.since().seconds(), "%FT%T") : "-",
               Count(one.node_count()), Count(one.gpus()), one.nodes()});
  }
  const std::string counts = CountsByName(reply.nodes_by_status());
  Lines lines = reply.reasons().empty() ? Lines{"No node is down or drained."} : table.Draw(style);
  if (!counts.empty())
    AppendParagraph(lines, Wrap({}, Plural(reply.node_count(), "node") + ": " + counts, 0, style));
  return lines;
}

Lines DescribeFailingNodes(const v1::ListFailingNodesResponse& reply, const Style& style) {
  if (reply.nodes().empty()) return {"No node fails more runs than chance explains."};
  Lines lines;
  Facts facts(lines, style);
  for (const v1::FailingNode& node : reply.nodes()) {
    if (!lines.empty()) lines.emplace_back();
    facts.Add("Node", node.name(), Color::kRed);
    facts.AddWrapped("Evidence", node.message());
    facts.AddTime("Since", node.since());
    facts.Add("GPU-hours lost", fmt::format("{:.2f}", node.lost_gpu_hours()));
    AddOutages(node.outages(), facts);
    facts.Add("Its runs",
              fmt::format("slurmlens history --runs --nodelist {} --since {}",
                          ShellWord(node.name()), FormatUnixTime(node.since().seconds())));
  }
  return lines;
}

}  // namespace slurmlens::cli
