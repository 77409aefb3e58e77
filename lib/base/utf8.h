#pragma once

// Bytes become text once, where they enter the program. All other code may take its strings for
// valid UTF-8, which Protobuf, JSON and Prometheus require.

#include <functional>
#include <string>
#include <string_view>

namespace slurmlens {

// Replaces each malformed sequence with U+FFFD, and drops a leading byte order mark.
std::string ToText(std::string_view bytes);

// ToText for bytes that arrive in pieces, which may end within a character.
class TextDecoder {
 public:
  // The text is valid only during the call.
  using Sink = std::function<void(std::string_view text)>;

  explicit TextDecoder(Sink sink) : sink_(std::move(sink)) {}

  void Feed(std::string_view bytes);
  // Passes on the last character.
  void Finish() { Decode(pending_.size()); }

 private:
  void Decode(size_t size);

  const Sink sink_;
  std::string pending_;
  std::string text_;
  bool at_start_ = true;
};

bool IsValidUtf8(std::string_view bytes);

// Removes and returns the first character of `text`, which must be valid and not empty.
char32_t TakeCharacter(std::string_view& text);

// The longest start of `text` that has at most `max_bytes` and splits no character.
std::string_view Truncate(std::string_view text, size_t max_bytes);

// Makes any bytes safe for one line of a terminal or log. Control and direction-changing
// characters are spelled out, as \n, \x1b or \u202e.
std::string Printable(std::string_view bytes);

// Printable text in quotes, shortened to suit an error message.
std::string Quoted(std::string_view bytes);

}  // namespace slurmlens
