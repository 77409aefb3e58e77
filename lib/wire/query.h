#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/status.h"

namespace google::protobuf {
class FieldDescriptor;
class Message;
}  // namespace google::protobuf

namespace slurmlens::wire {

using Parameters = std::vector<std::pair<std::string, std::string>>;

// False for a map, and for a message other than a Timestamp or a Duration.
bool CanBeParameter(const google::protobuf::FieldDescriptor& field);

// Sets `request`'s fields from decoded query parameters, whose values are spelled as
// wire/query_value.h says. A repeated field takes commas or repeats. Fails with INVALID_ARGUMENT,
// naming the parameter, if it is unknown, cannot be a parameter, has a bad value, is given twice or
// is given with another member of its oneof.
absl::Status ReadParameters(const Parameters& parameters, google::protobuf::Message& request);

}  // namespace slurmlens::wire
