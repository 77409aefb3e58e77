// The partition has no GPU of the model.

#include "base/utf8.h"
#include "fit/rules/rule_list.h"

namespace slurmlens::fit {
namespace {

Rejections CheckGpuModel(const Facts& facts) {
  const GpuKind* kind = facts.attempt.kind;
  if (facts.hardware.selection || kind == nullptr ||
      facts.context.inventory.NodesOf(facts.partition()).Overlaps(kind->nodes))
    return {};
  return facts.Never(kGpuModelRule);
}

std::string DescribeGpuModel(const Rejection&, const Listener& listener) {
  const Request* request = listener.request;
  return fmt::format("No node that this job may use has any {}GPU.",
                     request != nullptr && !request->gpu_models.empty()
                         ? Quoted(Join(request->gpu_models, ",")) + " "
                         : "such ");
}

}  // namespace

const Rule kGpuModelRule{.name = "Hardware",
                         .subject = Subject::kPlace,
                         .before_search = CheckGpuModel,
                         .describe = DescribeGpuModel};

}  // namespace slurmlens::fit
