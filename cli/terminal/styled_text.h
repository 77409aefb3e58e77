#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/inlined_vector.h>

namespace slurmlens::cli {

// What the output can show.
struct Style {
  bool color = false;
  bool unicode = false;
  size_t width = SIZE_MAX;
  size_t height = SIZE_MAX;
};

enum class Color : uint8_t {
  kPlain = 0,
  kBold = 1,
  kDim = 2,
  kRed = 31,
  kGreen = 32,
  kYellow = 33,
  kCyan = 36
};

// Part of one line. All output is made of these, and they spell out control characters, so
// nobody's text can steer the terminal.
class Text {
 public:
  Text() = default;
  // NOLINTBEGIN(google-explicit-constructor): tables are written as lists of strings.
  Text(std::string_view text, Color color = Color::kPlain);
  Text(const std::string& text, Color color = Color::kPlain)
      : Text(std::string_view(text), color) {}
  Text(const char* text, Color color = Color::kPlain) : Text(std::string_view(text), color) {}
  // NOLINTEND(google-explicit-constructor)

  // For what the user of this program has typed: its tabs and its last spaces stay as they are.
  static Text Verbatim(std::string_view text);

  Text& operator+=(const Text& other);
  friend Text operator+(Text left, const Text& right) { return std::move(left += right); }

  size_t width() const { return width_; }  // In the terminal's cells.
  // At most `width` cells, ending in an ellipsis if that is not all of it.
  Text Clipped(size_t width, const Style& style) const;
  // The same without the ellipsis.
  Text Start(size_t width) const;
  // Lines of at most `width` cells, which must be 2 or more. They break at spaces where they can.
  std::vector<Text> Wrapped(size_t width) const;
  std::string Render(const Style& style) const;

 private:
  struct Span {
    Span(std::string words, Color shade) : text(std::move(words)), color(shade) {}

    std::string text;
    Color color;
  };

  absl::InlinedVector<Span, 1> spans_;
  size_t width_ = 0;
  bool is_verbatim_ = false;
};

using Lines = std::vector<Text>;

void Append(Lines& lines, const Lines& more);
// With a blank line between them.
void AppendParagraph(Lines& lines, const Lines& more);

Text Spaces(size_t count);
// Breaks at spaces to fit the terminal. Lines after the first start with `indent` spaces.
Lines Wrap(const Text& start, std::string_view words, size_t indent, const Style& style);

}  // namespace slurmlens::cli
