#include <CLI/CLI.hpp>

#include "base/utf8.h"
#include "base/version.h"
#include "flags/flags.h"

namespace slurmlens::cli {
namespace {

template <typename Target>
CLI::Option* AddOption(CLI::App& app, const Flag& flag, Target* target) {
  return app.add_option(flag.names, *target);
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag, bool* target) {
  return app.add_flag(flag.names, *target);
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag, const FlagReader& reader) {
  const auto take = [&](const std::string& value) {
    if (reader.read(value)) return;
    throw CLI::ValidationError(flag.names.substr(flag.names.rfind("--")),
                               fmt::format("{} is not {}", Quoted(value), reader.expected));
  };
  if (flag.rules.use != FlagRules::kValueIsOptional)
    return app.add_option_function<std::string>(flag.names, take);
  // CLI11 gives a flag without a value the word "true".
  return app.add_flag(flag.names)->each([take](const std::string& value) {
    take(value == "true" ? "" : value);
  });
}

void AddFlags(CLI::App& app, const Flags& flags) {
  for (const Flag& flag : flags) {
    CLI::Option& option =
        *std::visit([&](const auto& target) { return AddOption(app, flag, target); }, flag.target);
    const auto& [use, excludes, variable, choices] = flag.rules;
    option.description(std::string(flag.help))->type_name(std::string(flag.value_name));
    option.envname(variable);
    if (flag.help.empty()) option.group("");
    if (!excludes.empty()) option.excludes(excludes);
    if (!choices.empty()) option.check(CLI::IsMember(choices));
    if (use == FlagRules::kLastWins) option.take_last();
    if (use == FlagRules::kEachIsRead) option.trigger_on_parse();
    if (use == FlagRules::kSplitAtCommas) option.delimiter(',');
    if (use == FlagRules::kOneOrMore) option.required();
    if (use == FlagRules::kExactlyOne) option.required()->expected(1);
  }
}

}  // namespace

FlagReader PeriodReader(std::optional<Duration>& target) {
  return {[&target](const std::string& value) { return (target = ParsePeriod(value)).has_value(); },
          "a time such as 90, 30s or 2h"};
}

absl::StatusOr<ParsedFlags> ParseFlags(Words words, const Flags& shared,
                                       std::span<const CommandFlags> commands) {
  CLI::App app("Shows a Slurm cluster's nodes, GPUs and jobs, as slurmlensd last read them.",
               "slurmlens");
  app.set_version_flag("--version", fmt::format("slurmlens {}", VersionWithCommit()));
  AddFlags(app, shared);
  app.require_subcommand(0, 1);
  ParsedFlags parsed;
  size_t count = 0;
  for (const auto& [name, help, flags] : commands) {
    CLI::App& command = *app.add_subcommand(std::string(name), std::string(help))->fallthrough();
    command.callback([&parsed, index = count++] { parsed.command = index; });
    command.footer("Run `slurmlens --help` for the options that all commands share.");
    AddFlags(command, flags);
  }
  words = Respell(std::move(words), commands);
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    parsed.text_to_print = app.help();
  } catch (const CLI::CallForVersion& version) {
    parsed.text_to_print = fmt::format("{}\n", version.what());
  } catch (const CLI::Error& error) {
    const bool takes_nodes = std::ranges::any_of(app.get_subcommands(), [](CLI::App* command) {
      return command->get_option_no_throw("--nodelist") != nullptr;
    });
    if (takes_nodes && std::string_view(error.what()).starts_with("--watch"))
      return Invalid("{}; -w is --watch here, and nodes are named with --nodelist", error.what());
    return Invalid("{}; see slurmlens --help", error.what());
  }
  return parsed;
}

}  // namespace slurmlens::cli
