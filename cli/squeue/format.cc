#include "squeue/format.h"

#include <set>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kDefaultFieldWidth = 20;
constexpr size_t kMaxFieldWidth = 10000;

const SqueueField* FindField(std::string_view letter) {
  const auto field = std::ranges::find_if(SqueueFields(), [&](const SqueueField& one) {
    return letter == std::string_view(&one.letter, 1);
  });
  return field == SqueueFields().end() ? nullptr : &*field;
}

const SqueueField* FindNamedField(std::string_view name) {
  for (const SqueueField& field : SqueueFields()) {
    for (const std::string_view known : Split(field.names, " ")) {
      if (EqualsIgnoringCase(known, name)) return &field;
    }
  }
  return nullptr;
}

// From a to z, and then from A to Z.
std::vector<std::string> MarkedLetters(std::string_view mark, bool only_sortable) {
  std::vector<std::string> letters;
  for (const char first : {'a', 'A'}) {
    for (char letter = first; letter < first + 26; ++letter) {
      if (!only_sortable || !FindField({&letter, 1})->order.empty())
        letters.push_back(fmt::format("{}{}", mark, letter));
    }
  }
  return letters;
}

std::string ListNames() {
  std::set<std::string_view> names;
  for (const SqueueField& field : SqueueFields()) names.insert(Cut(field.names, ' ').first);
  names.erase("");
  return Join(names, " ");
}

}  // namespace

absl::Status SqueueFormat::TakeWidth(std::string_view& text, Item& item) {
  item.aligns_right = ConsumePrefix(text, ".");
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  item.width = digits.empty() ? 0 : ParseNumber<size_t>(digits).value_or(SIZE_MAX);
  return item.width > kMaxFieldWidth ? Invalid("the width {} is over 10,000", digits)
                                     : absl::OkStatus();
}

absl::StatusOr<SqueueFormat> SqueueFormat::Parse(std::string_view format) {
  if (format.empty()) return Invalid("--format: it is empty");
  if (EqualsIgnoringCase(format, "%all")) return Parse(Join(MarkedLetters("%", false), "|"));
  SqueueFormat parsed;
  const std::string_view prefix = Cut(format, '%').first;
  parsed.prefix_ = Text::Verbatim(prefix);
  // As for `squeue`, "%%" is no percent sign, but starts a field.
  for (const std::string_view token : Split(format.substr(prefix.size()), "%")) {
    std::string_view rest = token;
    Item& item = parsed.items_.emplace_back();
    RETURN_IF_ERROR(Annotate("--format", TakeWidth(rest, item)));
    item.field = FindField(rest.substr(0, 1));
    if (item.field == nullptr) {
      if (!rest.empty()) TakeCharacter(rest);
      return Invalid("--format: there is no field {}; the fields are %a to %z, %A to %Z, and %all",
                     Quoted(fmt::format("%{}", token.substr(0, token.size() - rest.size()))));
    }
    item.suffix = Text::Verbatim(rest.substr(1));
  }
  return parsed;
}

absl::StatusOr<SqueueFormat> SqueueFormat::ParseNames(std::string_view format) {
  SqueueFormat parsed;
  for (const std::string_view token : Split(format, ",")) {
    auto [name, rest] = Cut(token, ':');
    Item& item = parsed.items_.emplace_back(Item{FindNamedField(name), kDefaultFieldWidth});
    if (item.field == nullptr) {
      return Invalid("--Format: there is no field {}; the fields are {}", Quoted(name),
                     ListNames());
    }
    if (name != token) RETURN_IF_ERROR(Annotate("--Format", TakeWidth(rest, item)));
    item.suffix = Text::Verbatim(rest);
  }
  if (parsed.items_.empty()) return Invalid("--Format: it is empty");
  return parsed;
}

std::string SqueueFormat::Needs() const {
  std::set<std::string_view> needs = {"id"};  // To name none would ask for all.
  for (const Item& item : items_) needs.insert(item.field->needs);
  return Join(needs, ",");
}

Text SqueueFormat::Line(const v1::Job* job) const {
  Text line = prefix_;
  for (const Item& item : items_) {
    std::string value = job == nullptr ? std::string(item.field->title) : item.field->value(*job);
    // These follow from how `squeue` calls printf.
    if (value == "(null)" && !item.aligns_right && item.width > 0 && item.width < value.size())
      value.clear();
    const bool is_word = job == nullptr ? value.starts_with("TIME") || value.ends_with("_NODES")
                                        : value == "UNLIMITED" ||
                                              (item.field->letter == 'R' && value.starts_with('('));
    const bool is_cut = item.width > 0 && !(item.aligns_right && item.field->overflows && !is_word);
    const Text cell = is_cut ? Text(value).Start(item.width) : Text(value);
    const Text padding = Spaces(item.width - std::min(item.width, cell.width()));
    line += item.aligns_right ? padding : cell;
    line += item.aligns_right ? cell : padding;
    line += item.suffix;
  }
  return line;
}

absl::StatusOr<std::string> OrderOfSqueueSort(std::string_view sort) {
  std::vector<std::string> keys;
  for (std::string_view item : Split(sort, ",")) {
    const std::string_view sign = ConsumePrefix(item, "-") ? "-" : "";
    ConsumePrefix(item, "+");
    const SqueueField* field = FindField(item);
    if (item.size() <= 1 && (field == nullptr || field->order.empty())) {
      return Invalid("--sort: there is no key {}; the keys are {}, and words such as gpus",
                     Quoted(item), Join(MarkedLetters("", true), " "));
    }
    keys.push_back(fmt::format("{}{}", sign, field != nullptr ? field->order : item));
  }
  return Join(keys, ",");
}

}  // namespace slurmlens::cli
