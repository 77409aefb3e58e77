#pragma once

#include <compare>
#include <string_view>
#include <utility>

namespace slurmlens {

// What Slurm's PrivateData hides from ordinary users.
struct PrivateData {
  bool accounts = false;
  bool events = false;
  bool jobs = false;
  bool nodes = false;
  bool partitions = false;
  bool reservations = false;
  bool usage = false;
  bool users = false;

  auto operator<=>(const PrivateData&) const = default;
};

inline constexpr std::pair<std::string_view, bool PrivateData::*> kPrivateDataWords[] = {
    {"accounts", &PrivateData::accounts},
    {"events", &PrivateData::events},
    {"jobs", &PrivateData::jobs},
    {"nodes", &PrivateData::nodes},
    {"partitions", &PrivateData::partitions},
    {"reservations", &PrivateData::reservations},
    {"usage", &PrivateData::usage},
    {"users", &PrivateData::users}};

// Hides what either hides.
inline PrivateData operator|(PrivateData a, const PrivateData& b) {
  for (const auto& [word, kind] : kPrivateDataWords) a.*kind = a.*kind || b.*kind;
  return a;
}

}  // namespace slurmlens
