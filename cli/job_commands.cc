#include "base/task_list.h"
#include "base/text.h"
#include "command_options.h"
#include "past_time.h"

namespace slurmlens::cli {
namespace {

// Each use of the flag adds to the list. An empty one must not select every job: in `-j "$id"` it
// means that sbatch has failed. Only the flags that were released so may have one.
CLI::Option* AddList(CLI::App& app, const std::string& names, const std::string& help,
                     std::vector<std::string>& list, bool* was_empty = nullptr) {
  const auto add = [&list, was_empty](const std::string& value) {
    const std::string text = ToText(value);
    const std::vector<std::string_view> items = SplitJobIds(text);
    list.insert(list.end(), items.begin(), items.end());
    if (items.empty() && was_empty != nullptr) return *was_empty = true;
    return !items.empty() && !text.starts_with('-');
  };
  return AddOption(app, names, "LIST", help, "a list", add)->trigger_on_parse();
}

void AddFilters(CLI::App& command, Arguments& out) {
  JobFilters& filters = out.filters;
  CLI::Option* users = AddList(command, "-u,--user,--users", "Only these users' jobs",
                               filters.users, &filters.has_empty);
  command.add_flag("--me", out.me, "Only your jobs")->excludes(users);
  AddList(command, "-j,--jobs", "Only these jobs", filters.ids);
  AddList(command, "-A,--account,--accounts", "Only these accounts", filters.accounts);
  AddList(command, "-p,--partition,--partitions", "Only these partitions", filters.partitions,
          &filters.has_empty);
  AddList(command, "-q,--qos", "Only these QOS", filters.qos);
  AddList(command, "-n,--name", "Only jobs with these names", filters.names);
  AddList(command, "--nodelist", "Only jobs on these nodes", filters.nodes)->type_name("NODES");
  command
      .add_option("-t,--states,--state", filters.states,
                  "Only these states, such as PD,RUNNING, or all")
      ->type_name("LIST")
      ->delimiter(',');
  command.add_flag("--noheader", out.no_header, "Leave out the titles");
}

void AddPastTime(CLI::App& command, const std::string& names, const std::string& help,
                 std::string& target) {
  AddOption(command, names, "WHEN", help,
            "a time such as 1h, 2d, yesterday, 18:00, 2027-01-05 or 2027-01-05T18:00",
            [&target](const std::string& value) {
              return ParsePastTime(target = value, std::time(nullptr)).has_value();
            });
}

}  // namespace

void AddJobCommands(CLI::App& app, Arguments& out) {
  CLI::App& jobs = AddCommand(app, "jobs", "The queue, with GPUs and reasons", out);
  AddFilters(jobs, out);
  jobs.add_option("-o,--format", out.format, "As for squeue, such as '%.10i %j %T'")
      ->type_name("FORMAT");
  jobs.add_option("-S,--sort", out.order, "As for squeue, such as P,-p; or words, such as -gpus")
      ->type_name("LIST");
  jobs.add_flag("--start", out.start, "Pending jobs, by their expected start");

  CLI::App& history =
      AddCommand(app, "history", "Finished jobs: outcome, cause, wait and GPU-hours", out);
  AddFilters(history, out);
  AddPastTime(history, "-S,--since", "Only jobs that ended since then: 1h, 2d, yesterday or a date",
              out.ended_since);
  AddPastTime(history, "-E,--until", "Only jobs that ended before then", out.ended_until);
  history.add_flag("-r,--array", out.each_task, "A line for each task of an array");

  AddCommand(app, "job", "One job in full, with why it waits", out)
      .add_option("ID", out.ids, "Such as 7, 14_5 or 17+1")
      ->required()
      ->expected(1);

  CLI::App& wait =
      AddCommand(app, "wait", "Wait until jobs end; exit with 0 only if all succeeded", out);
  wait.add_option("ID", out.ids, "Up to 50,000 jobs; - reads them from standard input")->required();
  AddPeriod(wait, "--timeout", "Give up after this long, with exit code 3", out.timeout);
  AddPeriod(wait, "--reconnect", "How long the daemon may be away before exit code 4 [5m]",
            out.reconnect);
  wait.add_option("--until", out.until, "What to wait for [finished]")
      ->check(CLI::IsMember({"started", "finished"}));
  wait.add_flag("--fail-fast", out.fail_fast,
                "Exit with 1 once a job or task fails, or can never start");

  AddCommand(app, "job-status", "success, failed or running, for snakemake --cluster-status", out)
      .add_option("ID", out.ids, "As sbatch prints it")
      ->required();
}

}  // namespace slurmlens::cli
