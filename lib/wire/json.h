#pragma once

#include <string>
#include <string_view>

#include "wire/field_mask.h"

namespace slurmlens::wire {

// Compact JSON with proto field names. Zero values are present, and an unset optional field, member
// of a oneof or message is left out. Integers of any width are numbers, and a Timestamp is RFC 3339
// to the millisecond. As in proto3's mapping, an enum is its name, or its number if it has none;
// bytes are base64; a Duration is like "1.500s"; and "NaN", "Infinity" and "-Infinity" are strings.
// Other well-known types, such as Any, are ordinary messages.
// Protobuf's own printer quotes 64-bit integers, and is several times slower.
std::string ToJson(const google::protobuf::Message& message, const FieldMask& mask = {});

// Appends `text`, which must be valid UTF-8, as a JSON string that is also safe in a terminal.
void AppendJsonString(std::string_view text, std::string& out);

}  // namespace slurmlens::wire
