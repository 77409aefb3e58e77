#pragma once

// What the files that declare the commands share.

#include <functional>
#include <string>

#include <CLI/CLI.hpp>

#include "arguments.h"
#include "base/utf8.h"

namespace slurmlens::cli {

// `read` returns false for a value that is not `expected`.
inline CLI::Option* AddOption(CLI::App& app, const std::string& names,
                              const std::string& value_name, const std::string& help,
                              const std::string& expected,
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

CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& help,
                     Arguments& out);

// jobs, history, job, wait and job-status.
void AddJobCommands(CLI::App& app, Arguments& out);

}  // namespace slurmlens::cli
