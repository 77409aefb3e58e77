#pragma once

#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
}

namespace slurmlens::wire {

// Compact JSON with proto field names. Zero values are present, integers of any width are
// numbers, timestamps are RFC 3339, and an unset optional field or message is left out.
// Protobuf's own printer quotes 64-bit integers, and is several times slower.
std::string ToJson(const google::protobuf::Message& message);

// Appends `text`, which must be valid UTF-8, as a JSON string that is also safe in a terminal.
void AppendJsonString(std::string_view text, std::string& out);

}  // namespace slurmlens::wire
