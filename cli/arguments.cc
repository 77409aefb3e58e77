#include "arguments.h"

#include <pwd.h>
#include <unistd.h>

#include "base/text.h"
#include "base/version.h"
#include "command_options.h"

namespace slurmlens::cli {
namespace {

constexpr std::string_view kCommands[] = {
    "nodes",        "gpus",       "jobs",   "job",     "wait",       "fit",   "limits",
    "reservations", "partitions", "status", "history", "job-status", "unused"};

struct FitFlag {
  std::string_view names;
  std::string_view option;  // Of `sbatch`.
  std::string_view value_name;
  std::string_view help;
};

// As `sbatch` has them, but for the first three: --gpus and --cpus were released as on each node.
constexpr FitFlag kFitFlags[] = {
    {"-G,--gpus", "gpus-per-node", "[MODEL:]N", "GPUs on each node"},
    {"--total-gpus", "gpus", "[MODEL:]N", "GPUs on all nodes together"},
    {"--cpus", "mincpus", "N", "CPUs on each node"},
    {"--gres", "gres", "LIST", "As for sbatch, such as gpu:a100:4"},
    {"--gpus-per-node", "gpus-per-node", "[MODEL:]N", "The same as --gpus"},
    {"--gpus-per-task", "gpus-per-task", "[MODEL:]N", "GPUs for each task"},
    {"-N,--nodes", "nodes", "N[-N]", "How many nodes"},
    {"-n,--ntasks", "ntasks", "N", "How many tasks"},
    {"--ntasks-per-node", "ntasks-per-node", "N", "Tasks on each node"},
    {"-c,--cpus-per-task", "cpus-per-task", "N", "CPUs for each task"},
    {"--cpus-per-gpu", "cpus-per-gpu", "N", "CPUs for each GPU"},
    {"--mem", "mem", "SIZE", "Memory on each node, such as 200G"},
    {"--mem-per-cpu", "mem-per-cpu", "SIZE", "Memory for each CPU"},
    {"--mem-per-gpu", "mem-per-gpu", "SIZE", "Memory for each GPU"},
    {"-t,--time", "time", "TIME", "The time limit, as for sbatch or like 2h"},
    {"-C,--constraint", "constraint", "LIST", "Features of the nodes, such as ib&(a100|h100)"},
    {"-A,--account", "account", "NAME", "Only this account"},
    {"-q,--qos", "qos", "NAME", "Only this QOS"},
    {"--reservation", "reservation", "NAME", "Only in this reservation"},
    {"-x,--exclude", "exclude", "NODES", "Not on these nodes"},
    {"--nodelist", "nodelist", "NODES", "On these nodes"},
    {"--exclusive", "exclusive", "", "Whole nodes"}};

CLI::Option* AddJobOption(CLI::App& fit, const FitFlag& flag, Arguments& out) {
  const SbatchOption* option = FindSbatchOption(flag.option);
  const std::string names(flag.names);
  const auto add = [option, &out](const std::string& value) {
    out.job_options.push_back({option, ToText(value)});
    v1::FindCapacityRequest unused;
    return option->read == nullptr || option->read(value, unused);
  };
  if (option->value == SbatchOption::kRequired)
    return AddOption(fit, names, std::string(flag.value_name), std::string(flag.help),
                     std::string(option->expected), add)
        ->take_last();
  // CLI11 gives a flag without a value the word "true".
  return fit.add_flag(names)
      ->description(std::string(flag.help))
      ->each([add](const std::string& value) { add(value == "true" ? "" : value); });
}

// The rest of sbatch's options are taken too, and are passed on.
void AddJobOptions(CLI::App& fit, Arguments& out) {
  for (const FitFlag& flag : kFitFlags) AddJobOption(fit, flag, out);
  for (const SbatchOption& option : SbatchOptions()) {
    std::string names = fmt::format("--{}", option.name);
    if (fit.get_option_no_throw(names) != nullptr) continue;
    if (option.letter != 0) names = fmt::format("-{},{}", option.letter, names);
    AddJobOption(fit, {names, option.name}, out)->group("");
  }
  fit.add_option("SCRIPT", out.script, "A batch script, whose #SBATCH lines the flags override")
      ->type_name("");
}

void AddCredentials(CLI::App& app, Arguments& out) {
  const auto file = [&](const std::string& name, std::string& path, const std::string& help,
                        const std::string& variable) {
    app.add_option(name, path, help)->type_name("FILE")->envname(variable);
  };
  file("--token-file", out.token_file, "A bearer token; SLURMLENS_TOKEN may hold one itself",
       "SLURMLENS_TOKEN_FILE");
  app.add_flag("--tls", out.tls, "Use TLS; the next three imply it")->envname("SLURMLENS_TLS");
  file("--tls-ca", out.tls_ca, "Trust this authority, not the system's", "SLURMLENS_TLS_CA");
  file("--tls-cert", out.tls_cert, "Your certificate", "SLURMLENS_TLS_CERT");
  file("--tls-key", out.tls_key, "Its key", "SLURMLENS_TLS_KEY");
}

void AddClusterCommands(CLI::App& app, Arguments& out) {
  CLI::App& nodes =
      AddCommand(app, "nodes", "What is idle on each node that you can use (the default)", out);
  nodes.add_option("NAME", out.nodes, "Describe these nodes, such as a100-[01-03]")->type_name("");
  nodes.add_flag("-a,--all", out.all, "Also down, drained and inaccessible nodes, with the reason");
  nodes.add_option("--search", out.search, "All nodes with this in their name, state or reason")
      ->type_name("WORDS")
      ->excludes("NAME")
      ->each([&out](const std::string&) { out.all = true; });
  AddOption(nodes, "-s,--sort", "KEY", "By name, or the most idle cpus, memory or gpus first",
            "name, cpus, memory or gpus", [&out](const std::string& value) {
              out.sort = value == "hostname" ? "name" : ToLower(value);
              for (const std::string key : {"name", "cpus", "memory", "gpus"}) {
                if (value.size() >= 3 && key.starts_with(out.sort))
                  return !(out.sort = key).empty();
              }
              return false;
            });

  CLI::App& gpus = AddCommand(app, "gpus", "GPUs by model and state", out);
  gpus.add_flag("-v,--verbose", out.verbose, "Add each user's running and pending GPUs");
  gpus.add_flag("-r,--resources", out.resources, "Print what is left on each usable node instead");

  AddJobOptions(
      AddCommand(app, "fit", "Where a job starts now, or when, with the sbatch flags", out), out);

  CLI::App& limits = AddCommand(app, "limits", "Your limits, and what is used of each", out);
  limits.add_option("-A,--account", out.account, "Only those for this account's jobs")
      ->type_name("NAME");
  limits.add_flag("-a,--all", out.all, "Those of every QOS, account and partition")
      ->excludes("--user");
  AddCommand(app, "reservations", "When and where nodes are reserved, and whether for you", out);

  CLI::App& unused = AddCommand(app, "unused", "Jobs that hold GPUs and do not use them", out);
  CLI::Option* user =
      unused.add_option("-u,--user", out.user, "Only this user's jobs")->type_name("NAME");
  unused.add_flag("--me", out.me, "Only your jobs")->excludes(user);
  unused.add_option("-A,--account", out.account, "Only this account's jobs")->type_name("NAME");

  AddCommand(app, "partitions", "Totals for each partition", out);
  AddCommand(app, "status", "The daemon's health and the data's age", out);
}

// In `squeue -h -o %i`, -h leaves out the header. Beside other flags of `jobs` it does so here too.
void ReadNoHeader(std::vector<std::string>& words) {
  const auto command = std::ranges::find_first_of(words, kCommands);
  if (command == words.end() || *command != "jobs") return;
  for (auto word = command + 1; word != words.end(); ++word) {
    if (*word == "-h" && words.end() - command > 2) {
      *word = "--noheader";
    } else if (word->starts_with("-h") && word->size() > 2) {
      word->erase(1, 1);
      words.insert(word, "--noheader");
      return;
    }
  }
}

// In reverse, as CLI11 takes them. --watch gets its optional value, and the command is named.
std::vector<std::string> WordsOf(int argc, const char* const* argv) {
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  ReadNoHeader(words);
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] != "--watch" && words[i] != "-w") continue;
    // In `fit --watch train.sh` the word is the script. After -w it may be meant as sbatch's nodes.
    const bool is_script = words[i] == "--watch" && i + 1 < words.size() &&
                           Contains(words, "fit") && !ParsePeriod(words[i + 1]);
    words[i] = "--watch";
    // In `job --watch 7` the number is the job, and in `nodes --watch a1` the word is a node.
    const bool is_id =
        i > 0 && i + 2 == words.size() &&
        (words[i - 1] == "job" || (words[i - 1] == "nodes" && !words[i + 1].empty() &&
                                   !IsDigit(words[i + 1][0]) && !ParsePeriod(words[i + 1])));
    const bool has_value = i + 1 < words.size() && !words[i + 1].starts_with('-') &&
                           !Contains(kCommands, words[i + 1]);
    if (is_id || is_script || !has_value) words[i] += "=2";
  }
  // "--mem 200 G" is one size.
  for (size_t i = 2; i < words.size(); ++i) {
    const bool is_size = words[i - 2].starts_with("--mem") || words[i - 1].starts_with("--mem");
    if (!is_size || words[i].empty() || IsDigit(words[i][0]) ||
        !IsDigit(words[i - 1].empty() ? ' ' : words[i - 1].back()) || !ParseScaled("1" + words[i]))
      continue;
    words[i - 1] += words[i];
    words.erase(words.begin() + static_cast<ptrdiff_t>(i));
  }
  const auto is_command = [](const std::string& word) {
    return Contains(kCommands, word) || word == "-h" || word == "--help";
  };
  if (std::ranges::none_of(words, is_command) && (words.empty() || words[0].starts_with('-')))
    words.insert(words.begin(), "nodes");
  return {words.rbegin(), words.rend()};
}

}  // namespace

CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& help,
                     Arguments& out) {
  CLI::App& command =
      *app.add_subcommand(name, help)->callback([name, &out] { out.command = name; });
  command.fallthrough();
  command.footer("Run `slurmlens --help` for the options that all commands share.");
  if (Contains(std::array{"nodes", "gpus", "fit", "unused"}, name)) {
    command.add_option("-p,--partition", out.partition, "Only this partition")->type_name("NAME");
  }
  if (Contains(std::array{"nodes", "gpus", "fit", "limits", "reservations"}, name)) {
    command.add_option("-u,--user", out.user, "Take this user's access, not yours")
        ->type_name("NAME");
  }
  if (name == "nodes" || name == "gpus") {
    command.add_option("--gpu-model", out.gpu_model, "Only this model of GPU")->type_name("MODEL");
  }
  return command;
}

absl::StatusOr<Arguments> ParseArguments(int argc, const char* const* argv) {
  Arguments out;
  CLI::App app("Shows a Slurm cluster's nodes, GPUs and jobs, as slurmlensd last read them.",
               "slurmlens");
  app.set_version_flag("--version", fmt::format("slurmlens {}", VersionWithCommit()));
  app.add_option("--server", out.server, "The daemon's gRPC address: HOST:PORT or unix:PATH")
      ->type_name("ADDR")
      ->envname("SLURMLENS_SERVER");
  AddCredentials(app, out);
  app.add_flag("--json", out.json, "Print the API's reply");
  AddPeriod(app, "-w,--watch", "Redraw this often [2]; q quits", out.watch)->type_name("[SECONDS]");
  app.require_subcommand(0, 1);
  AddClusterCommands(app, out);
  AddJobCommands(app, out);
  try {
    app.parse(WordsOf(argc, argv));
  } catch (const CLI::CallForHelp&) {
    return Arguments{.text_to_print = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return Arguments{.text_to_print = fmt::format("{}\n", version.what())};
  } catch (const CLI::Error& error) {
    const bool takes_nodes =
        app.got_subcommand("fit") || app.got_subcommand("jobs") || app.got_subcommand("history");
    if (takes_nodes && std::string_view(error.what()).starts_with("--watch"))
      return Invalid("{}; -w is --watch here, and nodes are named with --nodelist", error.what());
    return Invalid("{}; see slurmlens --help", error.what());
  }
  if (out.command == "wait" && out.watch) return Invalid("wait takes no --watch");
  // `jobs -u ""` was released as the whole queue. A script may pass the new outputs on to scancel.
  if (out.filters.has_empty && (out.command == "history" || out.format || out.no_header))
    return Invalid("--user or --partition is empty; leave it out to select all jobs");
  if (out.script == "-" && out.watch) return Invalid("--watch cannot read standard input again");
  return out;
}

std::string OwnName() {
  const passwd* entry = getpwuid(getuid());
  return entry == nullptr ? "" : entry->pw_name;
}

}  // namespace slurmlens::cli
