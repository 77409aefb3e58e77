#include "sbatch/options.h"

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "sbatch/option_values.h"

namespace slurmlens::sbatch {
namespace {

// "segment=@2405" or "nodes/N=".
Option OptionOf(std::string_view entry, const terms::Treatment& treatment) {
  const auto [syntax, release] = Cut(entry, '@');
  const std::string_view letter = Cut(syntax, '/').second;
  Option option{terms::BareName(entry), letter.empty() ? '\0' : letter[0],
                syntax.ends_with('=')   ? Option::kRequired
                : syntax.ends_with('?') ? Option::kOptional
                                        : Option::kNone,
                ParseNumber<int>(release).value_or(0), &treatment};
  SetValueReader(option);
  return option;
}

// Whether the value of an option that is judged asks for something that a request cannot hold.
bool IsBeyondRequest(const GivenOption& given) {
  const std::string_view name = given.option->name;
  const std::string& value = given.value;
  if (name == "exclusive")
    return Contains(std::array{"user", "mcs", "topo", "oversubscribe"}, ToLower(value));
  if (name == "nodelist" || name == "exclude") return Contains(value, '/');  // A file.
  if (name == "nodes") return value.find_first_of(",:") != value.npos;       // A list of sizes.
  if (name == "licenses") return Contains(value, '|');
  if (name == "distribution") return value.starts_with("arb") || value.starts_with("plane");
  return name.starts_with("gpus") && std::ranges::count(value, ':') > 1 && Contains(value, ',');
}

// --hint yields to these, unless they are only in variables and it is not.
bool LaysOutThreads(const GivenOption& given) {
  return Contains(std::array{"ntasks-per-core", "threads-per-core", "extra-node-info"},
                  given.option->name);
}

bool Yields(const GivenOption& given, const GivenOption& other) {
  if (given.option->name == "hint")
    return LaysOutThreads(other) && (given.is_variable || !other.is_variable);
  if (!given.is_variable || other.is_variable) return false;
  if (LaysOutThreads(given)) return other.option->name == "hint";
  // A variable yields to another way of asking for memory. Any other two ways are refused.
  return given.option->is_memory() && other.option->is_memory() && other.option != given.option;
}

}  // namespace

std::string GivenOption::AsFlag() const {
  const bool is_bare =
      option->value == Option::kNone || (option->value != Option::kRequired && value.empty());
  return is_bare ? fmt::format("--{}", option->name) : fmt::format("--{}={}", option->name, value);
}

std::string GivenOption::WithPlace() const {
  return Printable(Truncate(AsFlag(), 200)) + (where.empty() ? "" : " (" + where + ")");
}

std::span<const Option> Options() {
  static const std::vector<Option> kAll = [] {
    std::vector<Option> all;
    for (const terms::Row& row : terms::Table()) {
      if (row.place != terms::Place::kOption) continue;
      for (const std::string_view entry : Split(row.names, " "))
        all.push_back(OptionOf(entry, row.treatment));
    }
    std::ranges::sort(all, {}, &Option::name);
    return all;
  }();
  return kAll;
}

const Option* FindOption(std::string_view name) {
  const std::span<const Option> all = Options();
  const auto found = std::ranges::lower_bound(all, name, {}, &Option::name);
  return found == all.end() || found->name != name ? nullptr : &*found;
}

const Option* OptionOfVariable(std::string_view variable) {
  for (const terms::Row& row : terms::Table()) {
    if (row.place != terms::Place::kVariable) continue;
    for (const std::string_view entry : Split(row.names, " ")) {
      if (terms::BareName(entry) == variable) return FindOption(Cut(entry, '=').second);
    }
  }
  return nullptr;
}

const GivenOption* FindGiven(std::span<const GivenOption> options, std::string_view name) {
  const auto found =
      std::ranges::find(options, name, [](const GivenOption& one) { return one.option->name; });
  return found == options.end() ? nullptr : &*found;
}

std::vector<GivenOption> InForce(std::span<const GivenOption> options) {
  std::vector<GivenOption> last;
  for (const GivenOption& given : options) {
    std::erase_if(last, [&](const GivenOption& other) { return other.option == given.option; });
    last.push_back(given);
  }
  std::vector<GivenOption> kept;
  for (const GivenOption& given : last) {
    if (std::ranges::none_of(last, [&](const GivenOption& other) { return Yields(given, other); }))
      kept.push_back(given);
  }
  return kept;
}

std::optional<terms::Unjudged> UnjudgedOf(const GivenOption& given) {
  const terms::Treatment* treatment = given.option->treatment;
  if (IsBeyondRequest(given))
    return terms::Unjudged{given.WithPlace(), terms::When::kAlways, {.holds = true}};
  if (given.option->name == "gres-flags") {
    for (const std::string_view word : Split(given.value, ",")) {
      const terms::Treatment* of_word = terms::FindWord("gres-flags", word);
      if (of_word != nullptr && of_word->kind == terms::Treatment::kUnchecked) treatment = of_word;
    }
  }
  if (treatment->kind != terms::Treatment::kUnchecked) return std::nullopt;
  return terms::Unjudged{given.WithPlace(), treatment->when, treatment->effects};
}

absl::Status Apply(const GivenOption& given, v1::FindCapacityRequest& request) {
  const Option& option = *given.option;
  const auto refuse = [&](std::string_view problem) {
    return Invalid("{}{}--{}: {} is not {}", given.where, given.where.empty() ? "" : ": ",
                   option.name, Quoted(given.value), problem);
  };
  if (option.read == nullptr || IsBeyondRequest(given)) return absl::OkStatus();
  if (!option.read(given.value, request)) return refuse(option.expected);
  if (given.where.empty() || IsSpelledForSbatch(given)) return absl::OkStatus();
  return refuse(option.name.starts_with("time")
                    ? "a time that sbatch takes, such as 2:00:00"
                    : "a size that sbatch takes, such as 200G or 1536G");
}

}  // namespace slurmlens::sbatch
