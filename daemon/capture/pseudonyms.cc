#include "capture/pseudonyms.h"

#include <cctype>

#include <fmt/format.h>

#include "base/text.h"
#include "usage/counting/node_outage.h"

namespace slurmlens::capture {
namespace {

// By TextKind.
constexpr std::string_view kPseudonymStems[] = {
    "user", "account", "group", "", "job", "path", "comment", "reason", "reservation", "label", ""};
constexpr std::string_view kKeptNames[] = {"root", "nobody", "0", "99", "65534"};
constexpr size_t kFirstMadeUpId = 100000;

bool IsName(TextKind kind) { return kind <= TextKind::kGroup; }

// Slurm prints the number of a user or group that has no name.
TextKind TrueKind(TextKind kind, std::string_view text) {
  return (kind == TextKind::kUser || kind == TextKind::kGroup) && std::ranges::all_of(text, IsDigit)
             ? TextKind::kId
             : kind;
}

// The "-3" of a job named "worker-3", which makes it that replica of its role.
std::string_view ReplicaSuffix(TextKind kind, std::string_view text) {
  constexpr size_t kMaxDigits = 4;  // A longer number may mean something else.
  const size_t dash = text.find_last_not_of("0123456789");
  const bool has_suffix =
      dash != text.npos && dash > 0 && text[dash] == '-' && text.size() - dash <= kMaxDigits + 1;
  return kind == TextKind::kJobName && has_suffix ? text.substr(dash) : "";
}

// slurmdbd prints names in lower case, and the controller as they are.
std::string PseudonymKey(TextKind kind, std::string_view text) {
  text.remove_suffix(ReplicaSuffix(kind, text).size());
  return IsName(kind) ? ToLower(text) : std::string(text);
}

bool IsKept(TextKind kind, std::string_view text) {
  return kind <= TextKind::kId && Contains(kKeptNames, text);
}

bool SplitsWord(std::string_view text, size_t at) {
  const auto is_in_word = [&](size_t i) {
    return std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  return at > 0 && at < text.size() && is_in_word(at - 1) && is_in_word(at);
}

}  // namespace

void Pseudonyms::Collect(TextKind kind, std::string_view text) {
  kind = TrueKind(kind, text);
  if (kind == TextKind::kSentence || IsKept(kind, text)) return;
  numbers_[static_cast<size_t>(kind)].try_emplace(PseudonymKey(kind, text));
  if (!IsName(kind)) return;
  TextKind& known = names_.try_emplace(std::string(text), kind).first->second;
  known = std::min(known, kind);
  longest_name_ = std::max(longest_name_, text.size());
}

void Pseudonyms::Assign() {
  for (auto& of_kind : numbers_) {
    size_t last = 0;
    for (auto& [text, number] : of_kind) number = ++last;
  }
}

std::string Pseudonyms::Replace(TextKind kind, std::string_view text) const {
  kind = TrueKind(kind, text);
  if (IsKept(kind, text)) return std::string(text);
  if (kind == TextKind::kSentence) return ReplaceWords(text);
  if (kind == TextKind::kLabel && names_.contains(text)) return ReplaceWords(text);
  std::string name = Numbered(kind, text).append(ReplicaSuffix(kind, text));
  if (kind == TextKind::kPath && text.starts_with('/')) return "/" + name;
  if (kind == TextKind::kNodeReason)
    return std::string(
        Trim(fmt::format("{} {}", usage::WordOfOutageClass(usage::OutageClassOf(text)), name)));
  // Slurm compares some names exactly, so a difference in case stays one.
  if (IsName(kind) && text != ToLower(text)) return ToUpper(name);
  return name;
}

std::string Pseudonyms::Numbered(TextKind kind, std::string_view text) const {
  const auto& of_kind = numbers_[static_cast<size_t>(kind)];
  const auto found = of_kind.find(PseudonymKey(kind, text));
  const size_t number = found == of_kind.end() ? 0 : found->second;
  if (kind == TextKind::kId) return std::to_string(kFirstMadeUpId + number);
  return fmt::format("{}{:0{}}", kPseudonymStems[static_cast<size_t>(kind)], number,
                     std::to_string(of_kind.size()).size());
}

std::string Pseudonyms::ReplaceWords(std::string_view text) const {
  std::string replaced;
  for (size_t at = 0; at < text.size();) {
    const std::string_view before = text.substr(0, at);
    if ((before.ends_with("uid ") || before.ends_with("uid_")) && IsDigit(text[at])) {
      const std::string_view uid = text.substr(at, text.find_first_not_of("0123456789", at) - at);
      replaced += Replace(TextKind::kId, uid);
      at += uid.size();
      continue;
    }
    // The longest name that is whole words.
    size_t size = SplitsWord(text, at) ? 0 : std::min(longest_name_, text.size() - at);
    while (size > 0 && (SplitsWord(text, at + size) || !names_.contains(text.substr(at, size))))
      --size;
    if (size == 0) {
      replaced += text[at++];
    } else {
      const auto& [name, kind] = *names_.find(text.substr(at, size));
      replaced += Replace(kind, name);
      at += size;
    }
  }
  return replaced;
}

}  // namespace slurmlens::capture
