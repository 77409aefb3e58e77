#include "base/units.h"

#include <absl/time/time.h>
#include <fmt/format.h>

#include "base/text.h"

namespace slurmlens {
namespace {

constexpr std::string_view kSuffixes = "KMGTP";

struct TimeUnit {
  std::string_view name;
  uint32_t seconds;
};

constexpr TimeUnit kTimeUnits[] = {
    {"weeks", 7 * 86400}, {"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}};
constexpr const TimeUnit* kDays = &kTimeUnits[1];

}  // namespace

std::optional<uint64_t> ParseScaled(std::string_view text, uint64_t unit) {
  const size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  if (end < text.size()) {
    const size_t power = kSuffixes.find(static_cast<char>(text[end] & ~0x20));
    const std::string_view rest = text.substr(end + 1);
    if (power == std::string_view::npos) return std::nullopt;
    if (!rest.empty() && !EqualsIgnoringCase(rest, "B") && !EqualsIgnoringCase(rest, "iB"))
      return std::nullopt;
    unit = uint64_t{1} << (10 * (power + 1));
  }
  const std::optional<double> number = ParseNumber<double>(text.substr(0, end));
  // The bound leaves room to sum a cluster's worth of values.
  if (!number || *number * static_cast<double>(unit) >= 0x1p62) return std::nullopt;
  return static_cast<uint64_t>(*number * static_cast<double>(unit));
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes);
  size_t power = 1;
  while (power < kSuffixes.size() && bytes >> (10 * (power + 1)) != 0) ++power;
  const uint64_t unit = uint64_t{1} << (10 * power);
  const uint64_t whole = bytes / unit;
  const uint64_t tenths = bytes % unit * 10 / unit;
  if (tenths == 0 || whole >= 10) return fmt::format("{}{}", whole, kSuffixes[power - 1]);
  return fmt::format("{}.{}{}", whole, tenths, kSuffixes[power - 1]);
}

std::string FormatSeconds(uint64_t seconds) {
  for (const TimeUnit* unit = kDays; unit->seconds > 1; ++unit) {
    if (seconds < unit->seconds) continue;
    const std::string large = fmt::format("{}{}", seconds / unit->seconds, unit->name[0]);
    const uint64_t small = seconds % unit->seconds / unit[1].seconds;
    return small == 0 ? large : fmt::format("{} {}{}", large, small, unit[1].name[0]);
  }
  return fmt::format("{}s", seconds);
}

std::string FormatUnixTime(int64_t seconds) {
  const absl::CivilSecond time = absl::CivilSecond(1970, 1, 1) + seconds;
  // A list of jobs has many times, and a format string would take a tenth of its time.
  std::string text = fmt::format_int(time.year()).str();
  if (text.size() < 4) text.insert(0, 4 - text.size(), '0');
  text.reserve(text.size() + 16);
  for (const auto& [mark, part] : {std::pair('-', time.month()),
                                   {'-', time.day()},
                                   {'T', time.hour()},
                                   {':', time.minute()},
                                   {':', time.second()}})
    text += {mark, static_cast<char>('0' + part / 10), static_cast<char>('0' + part % 10)};
  return text += 'Z';
}

std::optional<Duration> ParsePeriod(std::string_view text) {
  std::string spelled = std::string(text) + (!text.empty() && IsDigit(text.back()) ? "s" : "");
  // Abseil has no unit for days, so they are read as hours.
  absl::Duration days;
  if (const size_t end = spelled.find('d'); end != spelled.npos) {
    const std::string number = spelled.substr(0, end);
    if (number.find_first_not_of("0123456789.") != number.npos ||
        !absl::ParseDuration(number + "h", &days))
      return std::nullopt;
    spelled = "0s" + spelled.substr(end + 1);
  }
  absl::Duration period;
  if (!absl::ParseDuration(spelled, &period)) return std::nullopt;
  period += 24 * days;
  if (period < absl::Milliseconds(1) || period > absl::Hours(24 * 366)) return std::nullopt;
  return absl::ToChronoNanoseconds(period);
}

std::optional<int64_t> ParseCountOfTimeUnit(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = ParseNumber<uint32_t>(text.substr(0, digits));
  const std::string_view name = Trim(text.substr(digits));
  for (const TimeUnit& unit : kTimeUnits) {
    if (count && !name.empty() && unit.name.starts_with(name))
      return int64_t{*count} * unit.seconds;
  }
  return std::nullopt;
}

std::optional<uint32_t> ParseTimeLimit(std::string_view text) {
  uint64_t seconds = 0;
  const bool has_days = text.find('-') != std::string_view::npos;
  if (has_days) {
    const auto [days_text, rest] = Cut(text, '-');
    const auto days = ParseNumber<uint32_t>(days_text);
    if (!days) return std::nullopt;
    seconds = uint64_t{kDays->seconds} * *days;
    text = rest;
  }
  const auto colons = std::ranges::count(text, ':');
  if (colons > 2) return std::nullopt;
  uint64_t unit = has_days || colons == 2 ? 3600 : 60;
  for (int i = 0; i <= colons; ++i, unit /= 60) {
    const auto [part, rest] = Cut(text, ':');
    const auto number = ParseNumber<uint32_t>(part);
    if (!number) return std::nullopt;
    seconds += unit * *number;
    text = rest;
  }
  if (seconds > UINT32_MAX) return std::nullopt;
  return static_cast<uint32_t>(seconds);
}

}  // namespace slurmlens
