#include "api/messages/outages.h"

#include "call/history_reads.h"
#include "store/outages.h"
#include "usage/counting/node_outage.h"

namespace slurmlens::api {

void AddOutages(const Context& context, std::string_view node, UnixTime since,
                google::protobuf::RepeatedPtrField<v1::Outage>& out) {
  constexpr size_t kMaxOutages = 20;
  std::vector<Outage> outages;
  ReadHistory(context, [&](store::Connection& connection) {
    outages = store::OutagesOfNode(connection, node, since,
                                   IsOpen(context.visibility.accounted_outages), kMaxOutages);
  }).IgnoreError();
  for (const Outage& outage : outages) {
    v1::Outage& message = *out.Add();
    message.set_state(outage.is_down ? "down" : "drained");
    message.mutable_start_time()->set_seconds(outage.start_time);
    if (outage.end_time) message.mutable_end_time()->set_seconds(*outage.end_time);
    if (outage.reason.empty()) continue;
    message.set_reason(outage.reason);
    message.mutable_reason_class()->assign(usage::OutageClassOf(outage.reason));
  }
}

}  // namespace slurmlens::api
