#include "filters/job_filters.h"

#include "base/text.h"

namespace slurmlens::cli {
namespace {

// Each use of the flag adds to the list. An empty one must not select every job: in `-j "$id"` it
// means that sbatch has failed. Only the flags that were released so may have one.
Flag ListFlag(const char* names, const char* value_name, const char* help, Words& list,
              bool* was_empty = nullptr) {
  const auto add = [&list, was_empty](const std::string& value) {
    const std::string text = ToText(value);
    const std::vector<std::string_view> items = SplitTopLevel(text);
    list.insert(list.end(), items.begin(), items.end());
    if (items.empty() && was_empty != nullptr) return *was_empty = true;
    return !items.empty() && !text.starts_with('-');
  };
  return {names, value_name, help, FlagReader{add, "a list"}, {FlagRules::kEachIsRead}};
}

}  // namespace

Flags JobFilters::OwnerFlags() {
  return {ListFlag("-u,--user,--users", "LIST", "Only these users' jobs", users, &has_empty),
          {"--me", "", "Only your jobs", &me, FlagRules{.excludes = "--user"}},
          ListFlag("-A,--account,--accounts", "LIST", "Only these accounts", accounts),
          ListFlag("-p,--partition,--partitions", "LIST", "Only these partitions", partitions,
                   &has_empty)};
}

Flags JobFilters::SelectionFlags() {
  Flags flags = OwnerFlags();
  flags.insert(flags.end(),
               {ListFlag("-j,--jobs", "LIST", "Only these jobs", ids),
                ListFlag("--nodelist,--nodes", "NODES", "Only jobs on these nodes", nodes)});
  return flags;
}

Flags JobFilters::FlagsWith(const Flags& others) {
  Flags flags = SelectionFlags();
  flags.insert(flags.end(),
               {ListFlag("-q,--qos", "LIST", "Only these QOS", qos),
                ListFlag("-n,--name", "LIST", "Only jobs with these names", names),
                {"-t,--states,--state", "LIST", "Only these states, such as PD,RUNNING, or all",
                 &states, FlagRules{FlagRules::kSplitAtCommas}},
                {"--noheader", "", "Leave out the titles", &no_header}});
  flags.insert(flags.end(), others.begin(), others.end());
  return flags;
}

absl::Status JobFilters::CheckNoneIsEmpty() const {
  if (!has_empty) return absl::OkStatus();
  return Invalid("--user or --partition is empty; leave it out to select all jobs");
}

}  // namespace slurmlens::cli
