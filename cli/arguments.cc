#include "arguments.h"

#include <pwd.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::cli {
namespace {

constexpr std::string_view kCommands[] = {"nodes", "gpus", "jobs",       "job",
                                          "wait",  "fit",  "partitions", "status"};

// `read` returns false for a value that is not `expected`.
CLI::Option* AddOption(CLI::App& app, const std::string& names, const std::string& value_name,
                       const std::string& help, const std::string& expected,
                       const std::function<bool(const std::string&)>& read) {
  const auto take = [=](const std::string& value) {
    if (!read(value))
      throw CLI::ValidationError(names.substr(names.rfind("--")),
                                 Quoted(value) + " is not " + expected);
  };
  return app.add_option_function<std::string>(names, take, help)->type_name(value_name);
}

template <typename Target>
CLI::Option* AddPeriod(CLI::App& app, const std::string& name, const std::string& help,
                       Target& target) {
  return AddOption(app, name, "TIME", help, "a time such as 90, 30s or 2h",
                   [&target](const std::string& value) {
                     const std::optional<Duration> period = ParsePeriod(value);
                     if (period) target = *period;
                     return period.has_value();
                   });
}

void AddCount(CLI::App& app, const std::string& names, const std::string& help, uint32_t& count) {
  AddOption(app, names, "N", help, "a whole number above 0", [&count](const std::string& value) {
    return (count = ParseNumber<uint32_t>(value).value_or(0)) > 0;
  });
}

// Reads "4", "h100:4" or "h100", and the same after "gpu:".
bool ReadGpus(std::string_view text, Arguments& out) {
  ConsumePrefix(text, "gpu:");
  const size_t colon = text.rfind(':');
  const auto count = ParseNumber<uint32_t>(text.substr(colon + 1));
  if (colon != text.npos || !count) out.gpu_model = text.substr(0, colon);
  out.gpus = count.value_or(1);
  return count || (colon == text.npos && !text.empty() && text[0] != '-');
}

bool ReadTimeLimit(const std::string& text, Arguments& out) {
  if (const auto limit = ParseTimeLimit(text)) {
    out.time_limit_seconds = *limit;
  } else if (const auto period = ParsePeriod(text)) {
    out.time_limit_seconds = std::chrono::ceil<std::chrono::seconds>(*period).count();
  }
  return out.time_limit_seconds > 0;
}

CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& help,
                     Arguments& out) {
  CLI::App& command =
      *app.add_subcommand(name, help)->callback([name, &out] { out.command = name; });
  command.fallthrough();
  command.footer("Run `slurmlens --help` for the options that all commands share.");
  if (Contains(std::array{"nodes", "gpus", "jobs", "fit"}, name)) {
    command.add_option("-p,--partition", out.partition, "Only this partition")->type_name("NAME");
  }
  if (Contains(std::array{"nodes", "gpus", "fit"}, name)) {
    command.add_option("-u,--user", out.user, "Take this user's access, not yours")
        ->type_name("NAME");
  }
  if (name == "nodes" || name == "gpus") {
    command.add_option("--gpu-model", out.gpu_model, "Only this model of GPU")->type_name("MODEL");
  }
  return command;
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
  nodes.add_flag("-a,--all", out.all, "Also down, drained and inaccessible nodes, with the reason");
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

  CLI::App& fit = AddCommand(app, "fit", "Where a job fits now, with the sbatch flags", out);
  AddOption(fit, "-G,--gpus", "[MODEL:]N", "GPUs on each node", "like 4 or h100:4",
            [&out](const std::string& value) { return ReadGpus(value, out); });
  AddCount(fit, "-c,--cpus", "CPUs on each node", out.cpus);
  fit.add_option("--mem", out.memory, "Memory on each node, such as 200G")->type_name("SIZE");
  AddCount(fit, "-N,--nodes", "How many nodes", out.nodes);
  AddOption(fit, "-t,--time", "TIME", "The time limit, as for sbatch or like 2h",
            "a time such as 90, 1-12:00:00 or 2h",
            [&out](const std::string& value) { return ReadTimeLimit(value, out); });

  AddCommand(app, "partitions", "Totals for each partition", out);
  AddCommand(app, "status", "The daemon's health and the data's age", out);
}

void AddJobCommands(CLI::App& app, Arguments& out) {
  CLI::App& jobs = AddCommand(app, "jobs", "The queue, with GPUs and reasons", out);
  CLI::Option* user =
      jobs.add_option("-u,--user", out.user, "Only this user's jobs")->type_name("NAME");
  jobs.add_flag("--me", out.me, "Only your jobs")->excludes(user);
  jobs.add_option("-t,--states", out.states, "Only these states, such as PD,RUNNING, or all")
      ->type_name("LIST")
      ->delimiter(',');

  AddCommand(app, "job", "One job in full, with why it waits", out)
      .add_option("ID", out.ids, "Such as 7, 14_5 or 17+1")
      ->required()
      ->expected(1);

  CLI::App& wait =
      AddCommand(app, "wait", "Wait until jobs end; exit with 0 only if all succeeded", out);
  wait.add_option("ID", out.ids, "Up to 1,000 jobs")->required()->delimiter(',');
  AddPeriod(wait, "--timeout", "Give up after this long, with exit code 3", out.timeout);
  AddPeriod(wait, "--reconnect", "How long the daemon may be away before exit code 4 [5m]",
            out.reconnect);
  wait.add_option("--until", out.until, "What to wait for [finished]")
      ->check(CLI::IsMember({"started", "finished"}));
}

// In reverse, as CLI11 takes them. --watch gets its optional value, and the command is named.
std::vector<std::string> WordsOf(int argc, const char* const* argv) {
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] != "--watch" && words[i] != "-w") continue;
    words[i] = "--watch";
    // In `job --watch 7` the number is the job.
    const bool is_id = i > 0 && words[i - 1] == "job" && i + 2 == words.size();
    const bool has_value = i + 1 < words.size() && !words[i + 1].starts_with('-') &&
                           !Contains(kCommands, words[i + 1]);
    if (is_id || !has_value) words[i] += "=2";
  }
  const auto is_command = [](const std::string& word) {
    return Contains(kCommands, word) || word == "-h" || word == "--help";
  };
  if (std::ranges::none_of(words, is_command) && (words.empty() || words[0].starts_with('-')))
    words.insert(words.begin(), "nodes");
  return {words.rbegin(), words.rend()};
}

}  // namespace

absl::StatusOr<Arguments> ParseArguments(int argc, const char* const* argv) {
  Arguments out;
  CLI::App app("Shows a Slurm cluster's nodes, GPUs and jobs, as slurmlensd last read them.",
               "slurmlens");
  app.set_version_flag("--version", "slurmlens " SLURMLENS_VERSION);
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
    return Invalid("{}; see slurmlens --help", error.what());
  }
  if (out.command == "wait" && out.watch) return Invalid("wait takes no --watch");
  if (out.ids.size() > 1000) return Invalid("wait takes at most 1,000 jobs");
  return out;
}

std::string OwnName() {
  const passwd* entry = getpwuid(getuid());
  return entry == nullptr ? "" : entry->pw_name;
}

}  // namespace slurmlens::cli
