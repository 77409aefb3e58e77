#include "call/ledger_reads.h"

namespace slurmlens {

JobRun RunOfGroup(const store::LedgerGroup& group, CompactArena& arena) {
  JobRun run;
  run.user = arena.Copy(std::string_view(group.user));
  run.account = arena.Copy(std::string_view(group.account));
  run.partitions = arena.Copy(std::vector<std::string_view>{group.partition});
  if (group.uid >= 0) run.uid = static_cast<uint32_t>(group.uid);
  run.from_accounting = group.from_accounting;
  run.is_public = group.is_public;
  return run;
}

}  // namespace slurmlens
