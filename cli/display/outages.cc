#include "display/outages.h"

#include "base/shell.h"
#include "base/units.h"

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
