#include "api/requests/search_words.h"

#include <memory>

#include <absl/strings/ascii.h>
#include <utf8proc.h>

#include "base/text.h"

namespace slurmlens::api {
namespace {

constexpr size_t kMaxSearchWords = 16;

}  // namespace

std::string FoldCase(std::string_view text) {
  // A search folds every job's name, and the library takes ten times as long.
  if (std::ranges::all_of(text, absl::ascii_isascii)) return ToLower(text);
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &folded,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
  const std::unique_ptr<void, void (*)(void*)> owner(folded, std::free);
  return size < 0 ? std::string(text) : std::string(folded, folded + size);
}

absl::StatusOr<std::vector<std::string>> SearchWords(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string& word : SplitCopy(FoldCase(text), " \t")) {
    const bool goes_on = !words.empty() && (words.back().ends_with(',') || word.starts_with(','));
    (goes_on ? words.back() : words.emplace_back()) += word;
  }
  if (words.size() > kMaxSearchWords) return Invalid("q has more than {} words", kMaxSearchWords);
  return words;
}

}  // namespace slurmlens::api
