#pragma once

// Sources of one command whose outcome the test decides.

#include "collect/sources/source.h"
#include "support/builders.h"

namespace slurmlens::test {

inline collect::Reading NodesUsing(int gpus) {
  const auto table = NodesWith(
      {{.state = "mixed", .gres = "gpu:a100:8", .used = fmt::format("gpu:a100:{}", gpus)}});
  return {.apply = [table](Snapshot& snapshot) { snapshot.nodes = table; }};
}

inline collect::Reading OneJob() {
  return {.apply = [table = JobsWith({{.id = "7"}})](Snapshot& next) { next.jobs = table; }};
}

inline collect::Reading Failure() { return {.status = Unavailable("no controller")}; }

inline collect::Source SourceOf(SourceId id,
                                const std::function<collect::Reading(const Snapshot&)>& read) {
  return {.id = id,
          .name = "test",
          .period = id == SourceId::kLayout ? &collect::Timing::layout_interval
                                            : &collect::Timing::interval,
          .commands = {{"command", [read](collect::CommandRunner&, const Snapshot& current) {
                          return read(current);
                        }}}};
}

inline collect::Source Always(SourceId id, const collect::Reading& reading) {
  return SourceOf(id, [reading](const Snapshot&) { return reading; });
}

}  // namespace slurmlens::test
