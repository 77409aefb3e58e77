#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace slurmlens {

// In order of precedence: an array or heterogeneous job takes the first that any member has. The
// database stores these numbers.
enum class Phase : uint8_t {
  kRunning,
  kSuspended,
  kPending,
  kUnknown,
  kFailed,
  kCancelled,
  kSucceeded
};
inline constexpr std::array<std::string_view, 7> kPhaseNames = {
    "RUNNING", "SUSPENDED", "PENDING", "UNKNOWN", "FAILED", "CANCELLED", "SUCCEEDED"};

enum class ReasonClass : uint8_t { kEligible, kHeld, kDependency, kBeginTime, kLimit, kOther };
inline constexpr std::array<std::string_view, 6> kReasonClassNames = {
    "eligible", "held", "dependency", "begin_time", "limit", "other"};

inline std::string_view NameOf(Phase phase) { return kPhaseNames[static_cast<size_t>(phase)]; }
inline std::string_view NameOf(ReasonClass reason) {
  return kReasonClassNames[static_cast<size_t>(reason)];
}

inline bool IsFinal(Phase phase) { return phase >= Phase::kFailed; }
inline bool IsFailure(Phase phase) { return phase == Phase::kFailed || phase == Phase::kCancelled; }

// The phase of one of Slurm's job states. A state never seen before is kUnknown.
Phase PhaseOf(std::string_view state);

// Whether a job in this RUNNING-phase state has already given its resources back.
bool HasReleased(std::string_view state);

// Whether a job in this PENDING-phase state is held, whatever its reason.
bool IsHeldState(std::string_view state);

inline bool MeansDependencyFailed(std::string_view reason) {
  return reason == "DependencyNeverSatisfied";
}

// "Reservation r1 was deleted".
bool MeansReservationWasDeleted(std::string_view reason);

// The class of a pending job's reason, which is empty for Slurm's "None". Reasons are free text.
ReasonClass ClassOfReason(std::string_view reason);

}  // namespace slurmlens
