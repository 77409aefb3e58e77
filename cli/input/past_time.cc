#include "input/past_time.h"

#include <ctime>

#include <absl/time/time.h>

#include "base/text.h"
#include "base/units.h"

namespace slurmlens::cli {
namespace {

// "2d", "1h30m" or "2days". A bare number could be a year as well.
std::optional<int64_t> ParseAge(std::string_view text) {
  if (text.empty() || IsDigit(text.back())) return std::nullopt;
  const std::optional<Duration> period = ParsePeriod(text);
  return period ? static_cast<int64_t>(Seconds(*period)) : ParseCountOfTimeUnit(text);
}

// Sets what `format` has, if that is all of `text`.
bool ReadCalendar(const std::string& text, const char* format, tm& time) {
  tm read = time;
  const char* end = strptime(text.c_str(), format, &read);
  if (end == nullptr || *end != '\0') return false;
  time = read;
  return true;
}

int64_t LocalSeconds(tm time) {
  time.tm_isdst = -1;
  return mktime(&time);
}

std::optional<int64_t> ReadTime(std::string_view text, int64_t now) {
  const std::string word = ToLower(Trim(text));
  const std::string upper = ToUpper(word);
  if (word == "now") return now;
  std::string_view age = word;
  ConsumePrefix(age, "now-");
  if (age.ends_with(" ago")) age.remove_suffix(4);
  if (const std::optional<int64_t> seconds = ParseAge(age)) return now - *seconds;

  const time_t seconds = now;
  tm time{};
  localtime_r(&seconds, &time);
  time.tm_hour = time.tm_min = time.tm_sec = 0;
  if (word == "yesterday") --time.tm_mday;
  if (word == "yesterday" || word == "today" || word == "midnight") return LocalSeconds(time);
  if (ReadCalendar(word, "%H:%M", time) || ReadCalendar(word, "%T", time)) {
    if (LocalSeconds(time) > now) --time.tm_mday;
    return LocalSeconds(time);
  }
  for (const char* format : {"%F", "%FT%H:%M", "%FT%T", "%F %H:%M", "%F %T"}) {
    if (!ReadCalendar(upper, format, time)) continue;
    // February 30 would pass as a day in March.
    tm normal = time;
    timegm(&normal);
    if (normal.tm_mon != time.tm_mon || time.tm_year < 70) return std::nullopt;
    return LocalSeconds(time);
  }
  absl::Time exact;  // Protobuf's parser aborts where an offset leads past the year 9999.
  if (!absl::ParseTime(absl::RFC3339_full, upper, &exact, nullptr)) return std::nullopt;
  return absl::ToUnixSeconds(exact);
}

}  // namespace

std::optional<int64_t> ParsePastTime(std::string_view text, int64_t now) {
  constexpr int64_t kEndOfYear9999 = 253402300799;
  const std::optional<int64_t> time = ReadTime(text, now);
  return time ? std::optional(std::clamp<int64_t>(*time, 0, kEndOfYear9999)) : time;
}

FlagReader PastTimeReader(std::string& target) {
  return {[&target](const std::string& value) {
            return ParsePastTime(target = value, std::time(nullptr)).has_value();
          },
          "a time such as 1h, 2d, yesterday, 18:00, 2027-01-05 or 2027-01-05T18:00"};
}

}  // namespace slurmlens::cli
