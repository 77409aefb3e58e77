#include "base/utf8.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include <fmt/core.h>
#include <utf8.h>

namespace slurmlens {
namespace {

constexpr size_t kMaxCharacterBytes = 4;
constexpr size_t kReplacementBytes = 3;

bool MovesText(uint32_t code) {
  return (code >= 0x80 && code < 0xa0) || code == 0x61c || code == 0x200e || code == 0x200f ||
         (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string ToText(std::string_view bytes) {
  constexpr size_t kPiece = 65536;  // The decoder holds four times what it is fed.
  std::string text;
  text.reserve(bytes.size());
  TextDecoder decoder([&](std::string_view piece) { text += piece; });
  for (size_t at = 0; at < bytes.size(); at += kPiece) decoder.Feed(bytes.substr(at, kPiece));
  decoder.Finish();
  return text;
}

void TextDecoder::Feed(std::string_view bytes) {
  pending_ += bytes;
  // The last character waits for the next piece, which may hold the rest of it.
  if (!pending_.empty()) Decode(Truncate(pending_, pending_.size() - 1).size());
}

void TextDecoder::Decode(size_t size) {
  if (size == 0) return;
  const char* begin = pending_.data();
  const char* const end = begin + size;
  if (std::exchange(at_start_, false) && utf8::starts_with_bom(begin, end))
    begin += sizeof(utf8::bom);
  text_.resize(std::max(text_.size(), size * kReplacementBytes));
  // Copying ASCII is ten times quicker than decoding it, and a queue can be 100 MB.
  const auto is_ascii = [](char byte) { return (byte & 0x80) == 0; };
  char* out = text_.data();
  while (begin != end) {
    const char* const others = std::find_if_not(begin, end, is_ascii);
    out = std::copy(begin, others, out);
    begin = std::find_if(others, end, is_ascii);
    out = utf8::replace_invalid(others, begin, out);
  }
  sink_({text_.data(), out});
  pending_.erase(0, size);
}

bool IsValidUtf8(std::string_view bytes) { return utf8::is_valid(bytes.begin(), bytes.end()); }

char32_t TakeCharacter(std::string_view& text) {
  auto next = text.begin();
  const char32_t code = utf8::next(next, text.end());
  text = {next, text.end()};
  return code;
}

std::string_view Truncate(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  const auto continues = [&](size_t at) { return (text[at] & 0xc0) == 0x80; };
  for (size_t back = 0; back < kMaxCharacterBytes && back <= max_bytes; ++back) {
    if (!continues(max_bytes - back)) return text.substr(0, max_bytes - back);
  }
  return text.substr(0, max_bytes);
}

std::string Printable(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(bytes);
  const std::string text = ToText(bytes);
  std::string shown;
  for (std::string_view rest = text; !rest.empty();) {
    const uint32_t code = TakeCharacter(rest);
    if (code == '\n' || code == '\t') {
      shown += code == '\n' ? "\\n" : "\\t";
    } else if (code < 0x20 || code == 0x7f) {
      shown += fmt::format("\\x{:02x}", code);
    } else if (MovesText(code)) {
      shown += fmt::format("\\u{:04x}", code);
    } else {
      utf8::append(code, std::back_inserter(shown));
    }
  }
  return shown;
}

std::string Quoted(std::string_view bytes) {
  constexpr size_t kMaxBytes = 120;
  return fmt::format("'{}{}'", Printable(Truncate(bytes, kMaxBytes)),
                     bytes.size() > kMaxBytes ? "..." : "");
}

}  // namespace slurmlens
