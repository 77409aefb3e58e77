#include "sbatch/script.h"

#include <deque>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::sbatch {
namespace {

constexpr size_t kMaxScriptUnjudged = 16;
constexpr size_t kMaxScriptNotices = 4;

struct ScriptWord {
  std::string text;
  std::string where;
};

// Quotes and backslashes work much as in a shell, and "#" ends the line even within a word.
absl::Status AddWords(std::string_view line, const std::string& where,
                      std::deque<ScriptWord>& words) {
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < line.size() && (quote != 0 || line[i] != '#'); ++i) {
    const char c = line[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c))) {
      in_word = false;
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = c == quote ? '\0' : c;
    } else if (c != '\\' || ++i < line.size()) {
      if (!std::exchange(in_word, true)) words.push_back({"", where});
      words.back().text += line[i];
    }
  }
  return quote == 0 ? absl::OkStatus() : Invalid("{}: a quote is not closed", where);
}

// Any start of a name will do, if no other name has it. Null for a name that is unknown.
absl::StatusOr<const Option*> OptionNamed(std::string_view name, const std::string& where) {
  if (const Option* option = FindOption(name)) return option;
  std::vector<const Option*> found;
  for (const Option& option : Options()) {
    if (option.name.starts_with(name)) found.push_back(&option);
  }
  if (found.size() > 1)
    return Invalid("{}: --{} could be --{} or --{}", where, Printable(name), found[0]->name,
                   found[1]->name);
  return found.empty() ? nullptr : found[0];
}

// A dash or space that was pasted from a web page looks like the plain one.
absl::Status NotAnOption(const ScriptWord& word) {
  const bool is_ascii = std::ranges::all_of(word.text, [](char c) { return (c & 0x80) == 0; });
  return Invalid("{}: {} is not an option{}", word.where, Quoted(word.text),
                 is_ascii ? "" : "; retype it with plain dashes and spaces");
}

void AddUnjudged(const std::string& what, const std::string& where, BatchScript& script) {
  if (script.unjudged.size() < kMaxScriptUnjudged)
    script.unjudged.push_back({fmt::format("{} ({})", what, where)});
}

class OptionReader {
 public:
  OptionReader(std::deque<ScriptWord> words, BatchScript& script)
      : words_(std::move(words)), script_(script) {}

  absl::Status Read() {
    while (!words_.empty()) {
      const ScriptWord word = Take();
      if (word.text.size() < 2 || word.text[0] != '-' || word.text == "--")
        return NotAnOption(word);
      RETURN_IF_ERROR(word.text[1] == '-' ? ReadLong(word) : ReadLetters(word));
    }
    return absl::OkStatus();
  }

 private:
  ScriptWord Take() {
    ScriptWord word = std::move(words_.front());
    words_.pop_front();
    return word;
  }

  absl::Status Add(const Option& option, std::optional<std::string_view> value,
                   const std::string& where) {
    const bool takes_next = !value && option.value == Option::kRequired;
    if (takes_next && words_.empty()) return Invalid("{}: --{} needs a value", where, option.name);
    script_.options.push_back(
        {&option, takes_next ? Take().text : std::string(value.value_or("")), where});
    return absl::OkStatus();
  }

  // A site's plugins and newer releases have options of their own.
  void AddUnknown(const ScriptWord& word) {
    AddUnjudged("the unknown option " + Quoted(word.text), word.where, script_);
    const bool has_value = !words_.empty() && words_.front().where == word.where &&
                           !words_.front().text.starts_with('-');
    if (has_value && !Contains(word.text, '=')) words_.pop_front();
  }

  absl::Status ReadLong(const ScriptWord& word) {
    const auto [name, value] = Cut(std::string_view(word.text).substr(2), '=');
    ASSIGN_OR_RETURN(const Option* option, OptionNamed(name, word.where));
    if (option != nullptr && option->value == Option::kNone && Contains(word.text, '='))
      return Invalid("{}: --{} takes no value", word.where, option->name);
    if (option != nullptr)
      return Add(*option, Contains(word.text, '=') ? std::optional(value) : std::nullopt,
                 word.where);
    AddUnknown(word);
    return absl::OkStatus();
  }

  // "-c4", "-c 4" or "-Qc4".
  absl::Status ReadLetters(const ScriptWord& word) {
    const std::span<const Option> all = Options();
    for (std::string_view rest = std::string_view(word.text).substr(1); !rest.empty();) {
      const auto option = std::ranges::find(all, rest[0], &Option::letter);
      if (option == all.end()) return NotAnOption(word);
      rest.remove_prefix(1);
      if (option->value != Option::kNone)
        return Add(*option, rest.empty() ? std::nullopt : std::optional(rest), word.where);
      RETURN_IF_ERROR(Add(*option, "", word.where));
    }
    return absl::OkStatus();
  }

  std::deque<ScriptWord> words_;
  BatchScript& script_;
};

// Removes and returns the first line.
std::string_view TakeLine(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  rest.remove_prefix(line.size());
  if (!ConsumePrefix(rest, "\r\n") && !rest.empty()) rest.remove_prefix(1);
  return line;
}

bool IsCommand(std::string_view line) {
  return !Trim(line).empty() && !Trim(line).starts_with('#');
}

bool LooksLikeDirective(std::string_view line) {
  return EqualsIgnoringCase(Trim(line).substr(0, 9), "#SBATCH -") ||
         Trim(line).starts_with("#SBATCH");
}

// What else a line may ask of `sbatch`, or nothing.
std::string_view OtherDirective(std::string_view line) {
  if (line.starts_with("#PBS") || line.starts_with("#BSUB")) return "another scheduler's directive";
  return line.starts_with("#BB") || line.starts_with("#DW") ? "a burst buffer" : "";
}

absl::Status CheckIsScript(std::string_view name, std::string_view text) {
  if (Contains(text, '\0'))
    return Invalid("{} is not a script: it has a zero byte, as binary and UTF-16 files do", name);
  if (!Trim(text).starts_with('#'))
    return Invalid("{} is not a batch script: it does not start with #!", name);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<BatchScript> ParseBatchScript(std::string_view name, std::string_view bytes) {
  const std::string text = ToText(bytes);
  RETURN_IF_ERROR(CheckIsScript(name, text));
  BatchScript script;
  if (!bytes.starts_with("#!"))
    script.refusals.push_back(
        fmt::format("sbatch will refuse {}: its very first bytes must be #!", name));
  if (Contains(text, '\r'))
    script.refusals.push_back(
        fmt::format("sbatch will refuse {}: it has Windows line breaks", name));
  std::deque<ScriptWord> words;
  size_t first_command = 0;
  bool has_components = false;
  std::string_view rest = text;
  for (size_t number = 1; !rest.empty(); ++number) {
    std::string_view line = TakeLine(rest);
    const auto where = [&] { return fmt::format("{}, line {}", name, number); };
    if (first_command > 0) {
      if (!LooksLikeDirective(line)) continue;
      script.notices.push_back(
          fmt::format("{}: sbatch passes over #SBATCH lines from here on, as line {} is a command",
                      where(), first_command));
      break;
    }
    if (ConsumePrefix(line, "#SBATCH") || ConsumePrefix(line, "#SLURM")) {
      const std::string first = ToLower(Cut(Trim(line), ' ').first);
      if ((first == "hetjob" || first == "packjob") && !std::exchange(has_components, true))
        script.unjudged.push_back(
            {fmt::format("the further components of a heterogeneous job ({})", where()),
             terms::When::kAlways,
             {.holds = true}});
      if (!has_components) RETURN_IF_ERROR(AddWords(line, where(), words));
    } else if (LooksLikeDirective(line) && script.notices.size() < kMaxScriptNotices) {
      script.notices.push_back(
          fmt::format("{}: sbatch passes over this line, as it {}", where(),
                      line.starts_with('#') ? "is not in capitals" : "is indented"));
    } else if (!OtherDirective(line).empty()) {
      AddUnjudged(std::string(OtherDirective(line)), where(), script);
    } else if (IsCommand(line)) {
      first_command = number;
    }
  }
  RETURN_IF_ERROR(OptionReader(std::move(words), script).Read());
  return script;
}

absl::StatusOr<BatchScript> ParseCommandLine(std::string_view text) {
  BatchScript script;
  std::deque<ScriptWord> words;
  RETURN_IF_ERROR(AddWords(text, "options", words));
  RETURN_IF_ERROR(OptionReader(std::move(words), script).Read());
  for (GivenOption& given : script.options) given.where.clear();
  return script;
}

std::string QuoteForDirective(std::string_view word) {
  std::string quoted;
  for (const char c : word) {
    if (std::isspace(static_cast<unsigned char>(c)) || Contains(std::string_view("\"'#\\"), c))
      quoted += '\\';
    quoted += c;
  }
  return quoted;
}

// It keeps the number of each line that a message may name.
absl::StatusOr<std::string> HeadOf(std::string_view name, std::string_view bytes) {
  const std::string text = ToText(bytes);
  RETURN_IF_ERROR(CheckIsScript(name, text));
  std::string head = bytes.starts_with("\ufeff") ? "\ufeff" : "";
  size_t lines_left_out = 0;
  bool has_command = false;
  for (std::string_view rest = text; !rest.empty(); ++lines_left_out) {
    const bool is_first = rest.size() == text.size();
    std::string_view line = TakeLine(rest);
    const bool is_late = has_command && LooksLikeDirective(line);
    if (is_late) {
      line = "#SBATCH";
    } else if (!has_command && IsCommand(line)) {
      has_command = true;
      line = ":";
    } else if (has_command || (!LooksLikeDirective(line) && !line.starts_with("#SLURM") &&
                               OtherDirective(line).empty())) {
      if (!is_first) continue;
      line = line.starts_with("#!") ? "#!" : Trim(line).substr(0, 1);
    }
    head.append(std::exchange(lines_left_out, 0), '\n').append(line);
    if (is_late) break;
  }
  return head + (Contains(text, '\r') ? "\r\n" : "\n");
}

}  // namespace slurmlens::sbatch
