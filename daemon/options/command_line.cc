#include "options/command_line.h"

#include <unistd.h>

#include <CLI/CLI.hpp>

#include "base/version.h"
#include "options/keys.h"

namespace slurmlens {

absl::StatusOr<Options> CommandLine::Load() const {
  WrittenKeys written = flags;
  if (!config_path.empty()) {
    ASSIGN_OR_RETURN(WrittenKeys file, ReadConfigFile(config_path));
    written.merge(file);
  }
  return BuildOptions(written);
}

absl::StatusOr<CommandLine> ParseCommandLine(int argc, const char* const* argv) {
  CommandLine line;
  CLI::App app("Serves a Slurm cluster's GPUs, nodes and jobs over HTTP, gRPC and /metrics.",
               "slurmlensd");
  app.set_version_flag("--version", fmt::format("slurmlensd {}", VersionWithCommit()));
  app.add_option("--config", line.config_path, "A TOML file whose keys are these flags' names")
      ->type_name("FILE");
  app.add_flag("--check-config", line.check_only, "Check the configuration and exit");
  app.add_flag("--doctor", line.doctor, "Try Slurm and each address once, and say what is wrong");
  app.add_option("--capture", line.capture_folder,
                 "Record the cluster for --replay in this new folder, with names replaced")
      ->type_name("DIR");
  app.add_flag("--keep-names", line.keep_names, "Let --capture write Slurm's output as it is");
  for (const Key& key : Keys()) {
    const std::string flag = fmt::format("--{}", key.name);
    const std::string help =
        fmt::format(fmt::runtime(key.fallback.empty() ? "{}" : "{} [{}]"), key.help, key.fallback);
    CLI::Option* option = key.kind == Key::Kind::kSwitch
                              ? app.add_flag(flag, help)
                              : app.add_option(flag, help)->type_name(std::string(key.value_name));
    option->take_all();
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return CommandLine{.text_to_print = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return CommandLine{.text_to_print = fmt::format("{}\n", version.what())};
  } catch (const CLI::Error& error) {
    return Invalid("{}; see --help", error.what());
  }
  for (const Key& key : Keys()) {
    const std::string flag = fmt::format("--{}", key.name);
    std::vector<std::string> values = app.get_option(flag)->results();
    if (values.empty()) continue;
    if (key.kind != Key::Kind::kList) values = {values.back()};
    line.flags[std::string(key.name)] = {flag, std::move(values)};
  }
  const bool captures = app.count("--capture") > 0;
  if (captures && line.capture_folder.empty()) return Invalid("--capture needs a folder's name");
  if (line.keep_names && !captures) return Invalid("--keep-names needs --capture");
  if (int{line.check_only} + int{line.doctor} + int{captures} > 1)
    return Invalid("--check-config, --doctor and --capture exclude each other");
  const bool has_settings =
      app.count("--config") > 0 || line.flags.size() > line.flags.count("log-level");
  if ((line.doctor || captures) && !has_settings && access(kServiceConfig, F_OK) == 0)
    line.config_path = kServiceConfig;
  return line;
}

}  // namespace slurmlens
