#include "past_time.h"

#include <ctime>

#include <google/protobuf/util/time_util.h>

#include "base/text.h"
#include "base/units.h"

namespace slurmlens::cli {
namespace {

constexpr std::pair<std::string_view, int64_t> kTimeUnits[] = {
    {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 7 * 86400}};

// "2d", "1h30m" or "2days". A bare number could be a year as well.
std::optional<int64_t> ParseAge(std::string_view text) {
  const size_t digits = text.find_first_not_of("0123456789");
  if (digits == text.npos) return std::nullopt;
  const auto count = ParseNumber<uint32_t>(text.substr(0, digits));
  const std::string_view unit = Trim(text.substr(digits));
  for (const auto& [name, seconds] : kTimeUnits) {
    if (count && !unit.empty() && name.starts_with(unit)) return *count * seconds;
  }
  const std::optional<Duration> period = IsDigit(text.back()) ? std::nullopt : ParsePeriod(text);
  return period ? std::optional<int64_t>(Seconds(*period)) : std::nullopt;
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

}  // namespace

std::optional<int64_t> ParsePastTime(std::string_view text, int64_t now) {
  const std::string word = ToLower(Trim(text));
  const std::string upper = ToUpper(word);
  if (word == "now") return now;
  std::string_view age = word;
  ConsumePrefix(age, "now-");
  if (age.ends_with(" ago")) age.remove_suffix(4);
  if (const std::optional<int64_t> seconds = ParseAge(age))
    return std::max<int64_t>(now - *seconds, 0);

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
    return std::max<int64_t>(LocalSeconds(time), 0);
  }
  google::protobuf::Timestamp exact;
  if (!google::protobuf::util::TimeUtil::FromString(upper, &exact)) return std::nullopt;
  return exact.seconds();
}

}  // namespace slurmlens::cli
