#include "wire/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <typeinfo>
#include <vector>

#include <absl/container/node_hash_map.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/timestamp.pb.h>

#include "base/units.h"
#include "wire/time_message.h"

namespace slurmlens::wire {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using google::protobuf::Timestamp;

constexpr int kItemsToGoBy = 100;

void AppendMessage(const Message& message, const FieldMask& mask, std::string& out);

template <typename Number>
void AppendNumber(Number number, std::string& out) {
  char digits[32];
  out.append(digits, std::to_chars(digits, std::end(digits), number).ptr - digits);
}

// JSON has no numbers for NaN and the infinities, so proto3 spells them as strings.
template <typename Real>
void AppendReal(Real number, std::string& out) {
  if (std::isfinite(number)) return AppendNumber(number, out);
  out += std::isnan(number) ? R"("NaN")" : number > 0 ? R"("Infinity")" : R"("-Infinity")";
}

void AppendEnum(const google::protobuf::EnumDescriptor& type, int number, std::string& out) {
  const google::protobuf::EnumValueDescriptor* value = type.FindValueByNumber(number);
  if (value == nullptr) return AppendNumber(number, out);
  out += '"';
  out += value->name();
  out += '"';
}

void AppendBytes(const std::string& bytes, std::string& out) {
  out += '"';
  out += absl::Base64Escape(bytes);
  out += '"';
}

void AppendTimestamp(TimeParts time, std::string& out) {
  out += '"';
  out += FormatUnixTime(time.seconds);
  if (time.nanos != 0) {
    out.pop_back();  // The fraction goes before the Z.
    const size_t point = out.size();
    AppendNumber(1000 + time.nanos / 1000000, out);
    out[point] = '.';  // In place of the thousand, which has kept the leading zeros.
    out += 'Z';
  }
  out += '"';
}

// Seconds with 0, 3, 6 or 9 decimals. In a negative duration both parts are at most zero.
void AppendDuration(TimeParts span, std::string& out) {
  const auto magnitude = [](int64_t number) {
    return number < 0 ? -static_cast<uint64_t>(number) : static_cast<uint64_t>(number);
  };
  out += span.seconds < 0 || span.nanos < 0 ? "\"-" : "\"";
  AppendNumber(magnitude(span.seconds), out);
  if (span.nanos != 0) {
    out += fmt::format(".{:09}", magnitude(span.nanos));
    while (out.ends_with("000")) out.resize(out.size() - 3);
  }
  out += "s\"";
}

// `index` is -1 for a field that is not repeated.
void AppendValue(const Message& message, const Reflection& fields, const FieldDescriptor* field,
                 int index, const FieldMask& mask, std::string& out) {
  const bool one = index < 0;
  const FieldDescriptor::Type type = field->type();
  switch (type) {
    case FieldDescriptor::TYPE_INT32:
    case FieldDescriptor::TYPE_SINT32:
    case FieldDescriptor::TYPE_SFIXED32:
      return AppendNumber(
          one ? fields.GetInt32(message, field) : fields.GetRepeatedInt32(message, field, index),
          out);
    case FieldDescriptor::TYPE_INT64:
    case FieldDescriptor::TYPE_SINT64:
    case FieldDescriptor::TYPE_SFIXED64:
      return AppendNumber(
          one ? fields.GetInt64(message, field) : fields.GetRepeatedInt64(message, field, index),
          out);
    case FieldDescriptor::TYPE_UINT32:
    case FieldDescriptor::TYPE_FIXED32:
      return AppendNumber(
          one ? fields.GetUInt32(message, field) : fields.GetRepeatedUInt32(message, field, index),
          out);
    case FieldDescriptor::TYPE_UINT64:
    case FieldDescriptor::TYPE_FIXED64:
      return AppendNumber(
          one ? fields.GetUInt64(message, field) : fields.GetRepeatedUInt64(message, field, index),
          out);
    case FieldDescriptor::TYPE_FLOAT:
      return AppendReal(
          one ? fields.GetFloat(message, field) : fields.GetRepeatedFloat(message, field, index),
          out);
    case FieldDescriptor::TYPE_DOUBLE:
      return AppendReal(
          one ? fields.GetDouble(message, field) : fields.GetRepeatedDouble(message, field, index),
          out);
    case FieldDescriptor::TYPE_BOOL: {
      const bool yes =
          one ? fields.GetBool(message, field) : fields.GetRepeatedBool(message, field, index);
      out += yes ? "true" : "false";
      return;
    }
    case FieldDescriptor::TYPE_ENUM:
      return AppendEnum(*field->enum_type(),
                        one ? fields.GetEnumValue(message, field)
                            : fields.GetRepeatedEnumValue(message, field, index),
                        out);
    case FieldDescriptor::TYPE_STRING:
    case FieldDescriptor::TYPE_BYTES: {
      std::string scratch;
      const std::string& text =
          one ? fields.GetStringReference(message, field, &scratch)
              : fields.GetRepeatedStringReference(message, field, index, &scratch);
      if (type == FieldDescriptor::TYPE_BYTES) return AppendBytes(text, out);
      return AppendJsonString(text, out);
    }
    case FieldDescriptor::TYPE_MESSAGE:
    case FieldDescriptor::TYPE_GROUP:
      return AppendMessage(one ? fields.GetMessage(message, field)
                               : fields.GetRepeatedMessage(message, field, index),
                           mask, out);
  }
}

// Sorted by the text of the keys, so that equal messages have equal text.
void AppendMap(const Message& message, const Reflection& fields, const FieldDescriptor* field,
               std::string& out) {
  std::vector<std::string> members;
  for (int i = 0; i < fields.FieldSize(message, field); ++i) {
    const Message& entry = fields.GetRepeatedMessage(message, field, i);
    std::string& member = members.emplace_back();
    AppendValue(entry, *entry.GetReflection(), entry.GetDescriptor()->map_key(), -1, {}, member);
    // A key in JSON is a string, also where it is a number or a bool.
    if (!member.starts_with('"')) member = fmt::format("\"{}\"", member);
    member += ':';
    AppendValue(entry, *entry.GetReflection(), entry.GetDescriptor()->map_value(), -1, {}, member);
  }
  std::ranges::sort(members);
  out += '{';
  for (const std::string& member : members) out.append(out.back() == '{' ? "" : ",").append(member);
  out += '}';
}

// What a descriptor tells of a field, which takes long to ask for each message.
struct Member {
  const FieldDescriptor* field;
  std::string key;  // As `,"name":`.
  bool has_presence;
  bool is_repeated;
  bool is_map;
};

// `type` must last as long as the program.
const std::vector<Member>& MembersOf(const Descriptor& type) {
  thread_local absl::node_hash_map<const Descriptor*, std::vector<Member>> known;
  const auto [members, is_new] = known.try_emplace(&type);
  for (int i = 0; is_new && i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    members->second.push_back({field, fmt::format(R"(,"{}":)", field->name()),
                               field->has_presence(), field->is_repeated(), field->is_map()});
  }
  return members->second;
}

// Flattened because g++ would otherwise make a call to append each single character.
[[gnu::flatten]] void AppendMessage(const Message& message, const FieldMask& mask,
                                    std::string& out) {
  // Reading its times by reflection would make a list of jobs about 7% slower.
  if (typeid(message) == typeid(Timestamp)) {
    const auto& time = static_cast<const Timestamp&>(message);
    return AppendTimestamp({time.seconds(), time.nanos()}, out);
  }
  const Descriptor* type = message.GetDescriptor();
  if (IsTimestamp(*type)) return AppendTimestamp(GetTimeParts(message), out);
  if (IsDuration(*type)) return AppendDuration(GetTimeParts(message), out);
  const Reflection& fields = *message.GetReflection();
  out += '{';
  const std::vector<Member>& members = MembersOf(*type);
  const std::span<const FieldMask::Named> named = mask.named();
  for (size_t i = 0, count = named.empty() ? members.size() : named.size(); i < count; ++i) {
    const auto& [field, key, has_presence, is_repeated, is_map] =
        members[named.empty() ? i : named[i].field->index()];
    const FieldMask& inner = named.empty() ? mask : named[i].inner;
    if (has_presence && !fields.HasField(message, field)) continue;
    out += std::string_view(key).substr(out.back() == '{' ? 1 : 0);
    if (!is_repeated) {
      AppendValue(message, fields, field, -1, inner, out);
    } else if (is_map) {
      AppendMap(message, fields, field, out);
    } else {
      out += '[';
      const size_t start = out.size();
      for (int j = 0, size = fields.FieldSize(message, field); j < size; ++j) {
        if (j > 0) out += ',';
        // Growing a long text step by step would copy it, and hold it twice.
        if (j == kItemsToGoBy && size > 4 * kItemsToGoBy)
          out.reserve(start +
                      std::min((out.size() - start) * size / kItemsToGoBy * 3 / 2, 16 * kMiB));
        AppendValue(message, fields, field, j, inner, out);
      }
      out += ']';
    }
  }
  out += '}';
}

}  // namespace

// Flattened for the same reason as AppendMessage.
[[gnu::flatten]] void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  size_t copied = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte >= 0x20 && byte != '"' && byte != '\\' && byte != 0x7f && byte != 0xc2) continue;
    const size_t start = i;
    if (byte == 0xc2) {  // U+0080 to U+009F are control characters too.
      if (i + 1 == text.size() || static_cast<unsigned char>(text[i + 1]) >= 0xa0) continue;
      byte = text[++i];
    }
    out.append(text.data() + copied, start - copied);
    copied = i + 1;
    if (byte == '"' || byte == '\\') {
      out += '\\';
      copied = i;
    } else {
      out += fmt::format("\\u{:04x}", byte);
    }
  }
  out += text.substr(copied);
  out += '"';
}

std::string ToJson(const Message& message, const FieldMask& mask) {
  std::string out;
  out.reserve(2048);
  AppendMessage(message, mask, out);
  return out;
}

}  // namespace slurmlens::wire
