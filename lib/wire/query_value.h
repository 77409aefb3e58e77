#pragma once

// Reads one value of a query parameter. Each function fails with an INVALID_ARGUMENT that quotes
// the text and says what was expected.

#include <charconv>
#include <limits>
#include <string>

#include "base/status.h"
#include "base/text.h"
#include "base/utf8.h"
#include "wire/time_message.h"

namespace slurmlens::wire {

template <typename Integer>
absl::StatusOr<Integer> ReadInteger(const std::string& text) {
  if (const auto number = ParseNumber<Integer>(text)) return *number;
  return Invalid("{} is not a whole number from {} to {}", Quoted(text),
                 std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max());
}

// Also takes "NaN", "Infinity" and "-Infinity".
template <typename Real>
absl::StatusOr<Real> ReadReal(const std::string& text) {
  Real number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::invalid_argument || end != text.data() + text.size())
    return Invalid("{} is not a number", Quoted(text));
  if (error != std::errc()) return Invalid("{} is out of range", Quoted(text));
  return number;
}

// "true" or "false" in any case, "1" or "0".
absl::StatusOr<bool> ReadBool(const std::string& text);

// The number of the value that has this name, in any case.
absl::StatusOr<int> ReadEnum(const google::protobuf::EnumDescriptor& type, const std::string& text);

// UTF-8, as it is.
absl::StatusOr<std::string> ReadString(const std::string& text);

// Base64 in the standard or the URL-safe alphabet, with or without padding.
absl::StatusOr<std::string> ReadBytes(const std::string& text);

// RFC 3339 with any offset, from year 1 to 9999.
absl::StatusOr<TimeParts> ReadTimestamp(const std::string& text);

// "1.5s" as in JSON, or with other units: "100ms", "1h30m". At most 10,000 years, of either sign.
absl::StatusOr<TimeParts> ReadDuration(const std::string& text);

}  // namespace slurmlens::wire
