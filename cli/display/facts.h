#pragma once

#include <string>
#include <string_view>

#include "display/words.h"
#include "terminal/styled_text.h"

namespace slurmlens::cli {

// Lines that each have a label and a value. One without a value is left out.
class Facts {
 public:
  Facts(Lines& lines, const Style& style) : lines_(lines), style_(style) {}

  // On one line, however long, so that it can be pasted.
  void Add(std::string_view name, const std::string& value, Color color = Color::kPlain) {
    if (!value.empty()) lines_.push_back(Label(name) + Text(value, color));
  }

  void AddWrapped(std::string_view name, const std::string& words) {
    if (!words.empty()) Append(lines_, Wrap(Label(name), words, kLabelWidth, style_));
  }

  void AddTime(std::string_view name, const google::protobuf::Timestamp& time) {
    if (time.seconds() != 0) Add(name, LocalTime(time));
  }

 private:
  static constexpr size_t kLabelWidth = 16;

  static Text Label(std::string_view name) {
    return Text(name, Color::kBold) + Spaces(kLabelWidth - name.size());
  }

  Lines& lines_;
  const Style& style_;
};

}  // namespace slurmlens::cli
