#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/status.h"

namespace google::protobuf {
class Message;
}

namespace slurmlens::wire {

using Parameters = std::vector<std::pair<std::string, std::string>>;

// Sets `request`'s fields from decoded query parameters. A repeated field takes commas or
// repeats. Fails with INVALID_ARGUMENT, naming the parameter, if it is unknown, has a bad value or
// is given twice.
absl::Status ReadParameters(const Parameters& parameters, google::protobuf::Message& request);

}  // namespace slurmlens::wire
