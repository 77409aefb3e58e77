#include "styled_text.h"

#include <clocale>
#include <cwchar>

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::cli {
namespace {

// Of one well-formed character. The user's own locale may not know UTF-8.
size_t CellsOf(std::string_view character) {
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (character.size() == 1) return 1;
  wchar_t code = character[0] & (0x7f >> character.size());
  for (const char c : character.substr(1)) code = code << 6 | (c & 0x3f);
  const locale_t before = uselocale(kUtf8);
  const int cells = wcwidth(code);
  uselocale(before);
  return cells < 0 ? 1 : cells;
}

// Removes from `text` and returns its longest start that fits, and takes its cells off
// `cells_left`.
std::string_view TakeFitting(std::string_view& text, size_t& cells_left) {
  size_t size = 0;
  while (size < text.size()) {
    const std::string_view character =
        text.substr(size, std::max<size_t>(Utf8Length(text.substr(size)), 1));
    if (CellsOf(character) > cells_left) break;
    cells_left -= CellsOf(character);
    size += character.size();
  }
  return std::exchange(text, text.substr(size)).substr(0, size);
}

}  // namespace

Text::Text(std::string_view text, Color color) : spans_{{Printable(text), color}} {
  std::string_view all = spans_[0].text;
  size_t cells_left = SIZE_MAX;
  TakeFitting(all, cells_left);
  width_ = SIZE_MAX - cells_left;
}

Text& Text::operator+=(const Text& other) {
  spans_.insert(spans_.end(), other.spans_.begin(), other.spans_.end());
  width_ += other.width_;
  return *this;
}

Text Text::Clipped(size_t width, const Style& style) const {
  if (width_ <= width) return *this;
  if (width == 0) return {};
  Text clipped;
  size_t cells_left = width - 1;
  for (const Span& span : spans_) {
    std::string_view rest = span.text;
    clipped.spans_.push_back({std::string(TakeFitting(rest, cells_left)), span.color});
    if (!rest.empty()) break;
  }
  clipped.width_ = width - 1 - cells_left;
  return clipped + (style.unicode ? "…" : "+");
}

std::string Text::Render(const Style& style) const {
  std::string out;
  for (const Span& span : spans_) {
    const bool colored = style.color && span.color != Color::kPlain && !span.text.empty();
    out += colored ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(span.color), span.text)
                   : span.text;
  }
  return out.erase(out.find_last_not_of(' ') + 1);
}

Text Spaces(size_t count) { return std::string(count, ' '); }

Lines Wrap(const Text& start, std::string_view words, size_t indent, const Style& style) {
  if (style.width == SIZE_MAX) return {start + words};
  Lines lines = {start};
  bool first = true;
  for (const Text word : Split(words, " ")) {
    if (!first && lines.back().width() + 1 + word.width() > style.width) {
      lines.push_back(Spaces(indent));
    } else if (!first) {
      lines.back() += " ";
    }
    lines.back() += word;
    first = false;
  }
  return lines;
}

}  // namespace slurmlens::cli
