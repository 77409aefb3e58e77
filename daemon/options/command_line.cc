#include "options/command_line.h"

#include <CLI/CLI.hpp>

#include "base/version.h"
#include "options/config_file.h"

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
  return line;
}

}  // namespace slurmlens
