#pragma once

#include "base/status.h"

namespace slurmlens::api {

// The HTTP status that stands for one of gRPC's codes.
inline int HttpStatusOf(absl::StatusCode code) {
  using Code = absl::StatusCode;
  constexpr std::pair<absl::StatusCode, int> kStatuses[] = {
      {Code::kInvalidArgument, 400},   {Code::kFailedPrecondition, 400},
      {Code::kUnauthenticated, 401},   {Code::kPermissionDenied, 403},
      {Code::kNotFound, 404},          {Code::kAborted, 409},
      {Code::kResourceExhausted, 429}, {Code::kUnavailable, 503},
      {Code::kDeadlineExceeded, 504}};
  for (const auto& [known, status] : kStatuses) {
    if (known == code) return status;
  }
  return 500;
}

}  // namespace slurmlens::api
