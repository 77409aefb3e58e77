// Generates the reference of settings, metrics, warnings and what the fit judges from their tables
// in the code.
//   reference --write CHECKOUT
//   reference --check CHECKOUT    fails if --write would change a file

#include <filesystem>
#include <fstream>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "metrics/families.h"
#include "model/warnings.h"
#include "options/keys.h"
#include "system/files.h"
#include "terms/terms.h"

namespace slurmlens {
namespace {

std::string Row(std::initializer_list<std::string> cells) {
  std::string row = "|";
  for (const std::string& cell : cells)
    row += fmt::format(" {} |", absl::StrReplaceAll(cell, {{"|", "\\|"}}));
  return row + "\n";
}

std::string PageHead(std::string_view source, std::string_view title,
                     std::initializer_list<std::string> columns) {
  std::string head = fmt::format("<!-- Generated from {} by ./dev docs. -->\n\n# {}\n\n{}|", source,
                                 title, Row(columns));
  for (size_t i = 0; i < columns.size(); ++i) head += "---|";
  return head + "\n";
}

std::string Code(std::string_view text) { return text.empty() ? "" : fmt::format("`{}`", text); }

std::string SettingsPage() {
  std::string page = PageHead("daemon/options/keys.cc", "Settings", {"Flag", "Default", "Meaning"});
  for (const Key& key : Keys()) {
    page +=
        Row({Code(Trim(fmt::format("--{} {}", key.name, key.value_name))),
             key.kind == Key::Kind::kSwitch ? "off" : Code(key.fallback), std::string(key.help)});
  }
  return page;
}

std::string MetricsPage() {
  constexpr const char* kTypeNames[] = {"gauge", "counter", "histogram"};
  std::string page =
      PageHead("lib/metrics/families.h", "Metrics", {"Metric", "Type", "Labels", "Meaning"});
  for (const metrics::Family& family : metrics::kFamilies) {
    page += Row({Code(family.name), kTypeNames[family.type],
                 Code(Join(Split(family.labels, " "), "`, `")), std::string(family.help)});
  }
  return page;
}

std::string WarningsPage() {
  std::string page = PageHead("lib/model/warnings.h", "Warnings", {"Code", "Means", "Do"});
  for (const WarningKind& kind : kWarningKinds)
    page += Row({Code(kind.code), std::string(kind.meaning), std::string(kind.remedy)});
  // The table's links start from docs/.
  return absl::StrReplaceAll(page, {{"](", "](../"}});
}

std::string FitPage() {
  constexpr const char* kPlaceNames[] = {
      "Setting", "Section of the settings", "Partition", "QOS", "Reservation", "Option", "Variable",
      "Word"};
  constexpr const char* kClassNames[] = {"Judged", "Harmless", "Unchecked", "By its words"};
  std::string page = PageHead("lib/terms/table.cc", "What the fit judges",
                              {"Of", "Names", "Class", "By which rule, why, or as what"});
  for (const terms::Row& row : terms::Table()) {
    std::vector<std::string> names;
    for (const std::string_view entry :
         Split(row.names, row.place == terms::Place::kSection ? "," : " "))
      names.push_back(Code(row.place == terms::Place::kWord ? entry : terms::BareName(entry)));
    const terms::Treatment& treatment = row.treatment;
    page += Row({kPlaceNames[static_cast<size_t>(row.place)] +
                     (row.key.empty() ? "" : " in " + Code(row.key)),
                 Join(names, ", "), kClassNames[treatment.kind],
                 std::string(treatment.text) +
                     (treatment.usual.empty() ? "" : ", unless it is " + Code(treatment.usual))});
  }
  return page;
}

std::string TomlDefault(const Key& key) {
  if (key.kind == Key::Kind::kSwitch) return "false";
  const std::string quoted = fmt::format("\"{}\"", key.fallback);
  if (key.kind == Key::Kind::kList) return key.fallback.empty() ? "[]" : "[" + quoted + "]";
  return ParseNumber<double>(key.fallback) ? std::string(key.fallback) : quoted;
}

std::string SampleFile() {
  std::string file =
      R"(# Settings of slurmlensd. Each key is also a flag, which overrides it. Commented values are the
# defaults. Check a change with:
#   slurmlensd --config /etc/slurmlens/slurmlensd.toml --check-config
# and apply it with `systemctl reload slurmlensd`. `man slurmlensd` says which need a restart.
# In slurmlens's source, ./dev docs generates this file from daemon/options/keys.cc.
)";
  for (const Key& key : Keys())
    file += fmt::format("\n# {}.\n#{} = {}\n", key.help, key.name, TomlDefault(key));
  return file;
}

std::string ManualEntry(const Key& key) {
  std::string entry = key.kind == Key::Kind::kSwitch
                          ? fmt::format(".B --{}", key.name)
                          : fmt::format(".BI --{} \" {}\"", key.name, key.value_name);
  entry += fmt::format("\n{}.\n", key.help);
  if (!key.fallback.empty()) entry += fmt::format("The default is {}.\n", key.fallback);
  return ".TP\n" + absl::StrReplaceAll(entry, {{"-", "\\-"}});
}

// Replaces the settings of the manual, and keeps the rest.
absl::StatusOr<std::string> Manual(const std::string& path) {
  constexpr std::string_view kMark =
      ".\\\" The rest of this section is generated from daemon/options/keys.cc by ./dev docs.\n";
  ASSIGN_OR_RETURN(const std::string old, ReadTextFile(path));
  const size_t mark = old.find(kMark);
  const size_t next_section = old.find("\n.SH ", mark);
  if (next_section == old.npos) return Invalid("{} lacks the line {}", path, kMark);
  std::string manual = old.substr(0, mark + kMark.size());
  for (const Key& key : Keys()) manual += ManualEntry(key);
  return manual + old.substr(next_section + 1);
}

absl::Status Generate(const std::filesystem::path& checkout, bool may_write) {
  ASSIGN_OR_RETURN(const std::string manual, Manual(checkout / "daemon/slurmlensd.8"));
  const std::pair<const char*, std::string> files[] = {
      {"docs/reference/settings.md", SettingsPage()}, {"docs/reference/metrics.md", MetricsPage()},
      {"docs/reference/warnings.md", WarningsPage()}, {"docs/reference/fit.md", FitPage()},
      {"deploy/slurmlensd.toml", SampleFile()},       {"daemon/slurmlensd.8", manual}};
  for (const auto& [name, text] : files) {
    if (ReadTextFile(checkout / name).value_or("") == text) continue;
    if (!may_write) return Invalid("{} differs from its table; run ./dev docs", name);
    if (!(std::ofstream(checkout / name) << text << std::flush)) return SystemError(name);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace slurmlens

int main(int argc, char** argv) {
  const std::string_view mode = argc == 3 ? argv[1] : "";
  const absl::Status status = mode == "--write" || mode == "--check"
                                  ? slurmlens::Generate(argv[2], mode == "--write")
                                  : slurmlens::Invalid("it takes --write or --check, and a folder");
  if (!status.ok()) fmt::print(stderr, "reference: {}\n", std::string(status.message()));
  return status.ok() ? 0 : 1;
}
