#include <toml++/toml.h>

#include "base/utf8.h"
#include "options/keys.h"
#include "system/files.h"

namespace slurmlens {
namespace {

absl::Status AddScalar(const toml::node& node, Written& written) {
  if (const auto* text = node.as_string()) {
    written.values.push_back(text->get());
  } else if (const auto* truth = node.as_boolean()) {
    written.values.emplace_back(truth->get() ? "true" : "false");
  } else if (const std::optional<double> number = node.value<double>()) {
    written.values.push_back(fmt::format("{}", *number));
  } else {
    return Invalid("{}: needs a string, a number, true or false", written.where);
  }
  return absl::OkStatus();
}

absl::StatusOr<toml::table> Parse(const std::string& path) try {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  return toml::parse(text);
} catch (const toml::parse_error& error) {
  const toml::source_position at = error.source().begin;
  return Invalid("{} line {}, column {}: {}", path, at.line, at.column, error.description());
}

}  // namespace

absl::StatusOr<WrittenKeys> ReadConfigFile(const std::string& path) {
  ASSIGN_OR_RETURN(const toml::table table, Parse(path));
  WrittenKeys keys;
  for (const auto& [key, node] : table) {
    const std::string line = fmt::format("{} line {}", path, key.source().begin.line);
    std::string name(key.str());
    std::ranges::replace(name, '_', '-');
    if (std::ranges::count(Keys(), name, &Key::name) == 0) {
      return Invalid("{}: unknown key {}; the keys are the flags of --help", line,
                     Quoted(key.str()));
    }
    if (keys.contains(name)) return Invalid("{}: {} is set twice", line, name);
    Written& written = keys[name] = {.where = fmt::format("{}: {}", line, key.str())};
    if (const toml::array* items = node.as_array()) {
      for (const toml::node& item : *items) RETURN_IF_ERROR(AddScalar(item, written));
    } else {
      RETURN_IF_ERROR(AddScalar(node, written));
    }
  }
  return keys;
}

}  // namespace slurmlens
