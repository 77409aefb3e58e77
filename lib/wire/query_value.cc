#include "wire/query_value.h"

#include <vector>

#include <absl/strings/escaping.h>
#include <absl/time/time.h>

namespace slurmlens::wire {
namespace {

// The limits that timestamp.proto and duration.proto set.
constexpr int64_t kMinTimestampSeconds = -62'135'596'800;
constexpr int64_t kMaxTimestampSeconds = 253'402'300'799;
constexpr int64_t kMaxDurationSeconds = 315'576'000'000;

int32_t NanosOf(absl::Duration fraction) {
  return static_cast<int32_t>(absl::ToInt64Nanoseconds(fraction));
}

// A query's "+" has been decoded as a space, which is easy to overlook.
std::string_view PlusHint(const std::string& text) {
  return Contains(text, ' ') ? "; write + as %2B" : "";
}

}  // namespace

absl::StatusOr<bool> ReadBool(const std::string& text) {
  if (EqualsIgnoringCase(text, "true") || text == "1") return true;
  if (EqualsIgnoringCase(text, "false") || text == "0") return false;
  return Invalid("{} is not true or false", Quoted(text));
}

absl::StatusOr<int> ReadEnum(const google::protobuf::EnumDescriptor& type,
                             const std::string& text) {
  std::vector<std::string_view> names;
  for (int i = 0; i < type.value_count(); ++i) {
    const google::protobuf::EnumValueDescriptor& value = *type.value(i);
    if (EqualsIgnoringCase(value.name(), text)) return value.number();
    names.emplace_back(value.name());
  }
  return Invalid("{} is not one of {}", Quoted(text), Join(names, ", "));
}

absl::StatusOr<std::string> ReadString(const std::string& text) {
  if (!IsValidUtf8(text)) return Invalid("{} is not UTF-8", Quoted(text));
  return text;
}

absl::StatusOr<std::string> ReadBytes(const std::string& text) {
  // Abseil skips spaces, so it would read other bytes from a value that has lost its "+".
  std::string bytes;
  if (Contains(text, ' ') ||
      !(absl::Base64Unescape(text, &bytes) || absl::WebSafeBase64Unescape(text, &bytes))) {
    return Invalid("{} is not base64{}", Quoted(text), PlusHint(text));
  }
  return bytes;
}

absl::StatusOr<TimeParts> ReadTimestamp(const std::string& text) {
  // Abseil also takes "infinite-past" and years of other than four digits, and it stops at a NUL.
  absl::Time time;
  if (text.find('-') != 4 || Contains(text, '\0') ||
      !absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) {
    return Invalid("{} is not an RFC 3339 time, such as 2025-01-31T12:00:00Z{}", Quoted(text),
                   PlusHint(text));
  }
  const int64_t seconds = absl::ToUnixSeconds(time);
  if (seconds < kMinTimestampSeconds || seconds > kMaxTimestampSeconds)
    return Invalid("{} is not in the years 1 to 9999", Quoted(text));
  return TimeParts{seconds, NanosOf(time - absl::FromUnixSeconds(seconds))};
}

absl::StatusOr<TimeParts> ReadDuration(const std::string& text) {
  absl::Duration span;
  if (!absl::ParseDuration(text, &span))
    return Invalid("{} is not a duration, such as 1.5s or 2h", Quoted(text));
  if (absl::AbsDuration(span) > absl::Seconds(kMaxDurationSeconds))
    return Invalid("{} is longer than 10,000 years", Quoted(text));
  const int64_t seconds = absl::ToInt64Seconds(span);
  return TimeParts{seconds, NanosOf(span - absl::Seconds(seconds))};
}

}  // namespace slurmlens::wire
