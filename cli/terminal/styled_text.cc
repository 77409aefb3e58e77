#include "terminal/styled_text.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::cli {
namespace {

// The user's own locale may not know UTF-8.
size_t CellsOf(char32_t character) {
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (character < 0x80) return 1;
  const locale_t before = uselocale(kUtf8);
  const int cells = wcwidth(static_cast<wchar_t>(character));
  uselocale(before);
  return cells < 0 ? 1 : cells;
}

// Removes from `text` and returns its longest start that fits, and takes its cells off
// `cells_left`.
std::string_view TakeFitting(std::string_view& text, size_t& cells_left) {
  const std::string_view whole = text;
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const size_t cells = CellsOf(TakeCharacter(rest));
    if (cells > cells_left) break;
    cells_left -= cells;
  }
  return whole.substr(0, whole.size() - text.size());
}

size_t CellsIn(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text.size();
  size_t cells_left = SIZE_MAX;
  TakeFitting(text, cells_left);
  return SIZE_MAX - cells_left;
}

}  // namespace

Text::Text(std::string_view text, Color color) {
  width_ = CellsIn(spans_.emplace_back(Printable(text), color).text);
}

Text& Text::operator+=(const Text& other) {
  for (const Span& span : other.spans_) {
    const bool continues =
        !spans_.empty() && span.color == Color::kPlain && spans_.back().color == Color::kPlain;
    continues ? void(spans_.back().text += span.text) : spans_.push_back(span);
  }
  width_ += other.width_;
  is_verbatim_ |= other.is_verbatim_;
  return *this;
}

Text Text::Verbatim(std::string_view text) {
  Text verbatim;
  verbatim.spans_.emplace_back(std::string(text), Color::kPlain);
  verbatim.width_ = CellsIn(text);
  verbatim.is_verbatim_ = true;
  return verbatim;
}

Text Text::Start(size_t width) const {
  if (width_ <= width && !is_verbatim_) return *this;
  Text start;
  size_t cells_left = width;
  for (const Span& span : spans_) {
    std::string_view rest = span.text;
    start.spans_.emplace_back(std::string(TakeFitting(rest, cells_left)), span.color);
    if (!rest.empty()) break;
  }
  start.width_ = width - cells_left;
  return start;
}

Text Text::Clipped(size_t width, const Style& style) const {
  if (width_ <= width) return *this;
  return width == 0 ? Text() : Start(width - 1) + (style.unicode ? "…" : "+");
}

Lines Text::Wrapped(size_t width) const {
  Lines lines(1);
  for (const Span& span : spans_) {
    for (std::string_view rest = span.text; !rest.empty();) {
      const std::string_view whole = rest;
      size_t cells_left = width - lines.back().width_;
      std::string_view piece = TakeFitting(rest, cells_left);
      const size_t space = whole.substr(0, piece.size() + 1).rfind(' ');
      if (!rest.empty() && space != whole.npos) {
        piece = whole.substr(0, space);
        rest = whole.substr(space + 1);
      }
      lines.back().spans_.emplace_back(std::string(piece), span.color);
      lines.back().width_ += CellsIn(piece);
      if (!rest.empty()) lines.emplace_back();
    }
  }
  return lines;
}

std::string Text::Render(const Style& style) const {
  std::string out;
  for (const Span& span : spans_) {
    const bool colored = style.color && span.color != Color::kPlain && !span.text.empty();
    if (colored) out += fmt::format("\x1b[{}m", static_cast<int>(span.color));
    out += span.text;
    if (colored) out += "\x1b[0m";
  }
  if (!is_verbatim_) out.erase(out.find_last_not_of(' ') + 1);
  return out;
}

void Append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

void AppendParagraph(Lines& lines, const Lines& more) {
  if (!lines.empty()) lines.emplace_back();
  Append(lines, more);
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
