#include "squeue/format.h"

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kMaxFieldWidth = 10000;

const SqueueField* FindField(std::string_view letter) {
  const auto field = std::ranges::find_if(SqueueFields(), [&](const SqueueField& one) {
    return letter == std::string_view(&one.letter, 1);
  });
  return field == SqueueFields().end() ? nullptr : &*field;
}

std::string ListLetters(std::string_view mark, bool only_sortable) {
  std::vector<std::string> letters;
  for (const SqueueField& field : SqueueFields()) {
    if (!only_sortable || !field.order.empty())
      letters.push_back(fmt::format("{}{}", mark, field.letter));
  }
  return Join(letters, " ");
}

}  // namespace

absl::StatusOr<SqueueFormat> SqueueFormat::Parse(std::string_view format) {
  if (format.empty()) return Invalid("--format: it is empty");
  SqueueFormat parsed;
  parsed.prefix_ = Cut(format, '%').first;
  const bool is_all = EqualsIgnoringCase(format, "%all");
  // As for `squeue`, "%%" is no percent sign, but starts a field.
  for (const std::string_view token : Split(format.substr(parsed.prefix_.size()), "%")) {
    std::string_view rest = token;
    Item item{.aligns_right = ConsumePrefix(rest, ".")};
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    rest.remove_prefix(digits.size());
    item.width = digits.empty() ? 0 : ParseNumber<size_t>(digits).value_or(SIZE_MAX);
    item.field = FindField(rest.substr(0, 1));
    if (item.field == nullptr || is_all) {
      if (!rest.empty()) TakeCharacter(rest);
      const std::string_view name = is_all ? token : token.substr(0, token.size() - rest.size());
      return Invalid("--format: there is no field {}; the fields are {}",
                     Quoted(fmt::format("%{}", name)), ListLetters("%", false));
    }
    if (item.width > kMaxFieldWidth)
      return Invalid("--format: the width {} is over 10,000", digits);
    item.suffix = rest.substr(1);
    parsed.items_.push_back(std::move(item));
  }
  return parsed;
}

Text SqueueFormat::Line(const v1::Job* job) const {
  Text line = Text::Verbatim(prefix_);
  for (const Item& item : items_) {
    std::string value = job == nullptr ? std::string(item.field->title) : item.field->value(*job);
    // These follow from how `squeue` calls printf.
    if (value == "(null)" && !item.aligns_right && item.width > 0 && item.width < value.size())
      value.clear();
    const bool is_word = job == nullptr ? value.starts_with("TIME")
                                        : value == "UNLIMITED" ||
                                              (item.field->letter == 'R' && value.starts_with('('));
    const bool is_cut = item.width > 0 && !(item.aligns_right && item.field->overflows && !is_word);
    const Text cell = is_cut ? Text(value).Start(item.width) : Text(value);
    const Text padding = Spaces(item.width - std::min(item.width, cell.width()));
    line += (item.aligns_right ? padding + cell : cell + padding) + Text::Verbatim(item.suffix);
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
                     Quoted(item), ListLetters("", true));
    }
    keys.push_back(fmt::format("{}{}", sign, field != nullptr ? field->order : item));
  }
  return Join(keys, ",");
}

}  // namespace slurmlens::cli
