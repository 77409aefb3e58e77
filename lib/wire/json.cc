#include "wire/json.h"

#include <charconv>

#include <fmt/core.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/timestamp.pb.h>

#include "base/units.h"

namespace slurmlens::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using google::protobuf::Timestamp;

void AppendMessage(const Message& message, std::string& out);

template <typename Number>
void AppendNumber(Number number, std::string& out) {
  char digits[32];
  out.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
}

void AppendTimestamp(const Timestamp& time, std::string& out) {
  out += '"';
  out += FormatUnixTime(time.seconds());
  if (time.nanos() != 0) out.insert(out.size() - 1, fmt::format(".{:03}", time.nanos() / 1000000));
  out += '"';
}

// `index` is -1 for a field that is not repeated. The schema uses no other types than these.
void AppendValue(const Message& message, const Reflection& fields, const FieldDescriptor* field,
                 int index, std::string& out) {
  const bool one = index < 0;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_UINT32:
      return AppendNumber(
          one ? fields.GetUInt32(message, field) : fields.GetRepeatedUInt32(message, field, index),
          out);
    case FieldDescriptor::CPPTYPE_STRING: {
      std::string scratch;
      return AppendJsonString(
          one ? fields.GetStringReference(message, field, &scratch)
              : fields.GetRepeatedStringReference(message, field, index, &scratch),
          out);
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return AppendMessage(one ? fields.GetMessage(message, field)
                               : fields.GetRepeatedMessage(message, field, index),
                           out);
    case FieldDescriptor::CPPTYPE_UINT64:
      return AppendNumber(fields.GetUInt64(message, field), out);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return AppendNumber(fields.GetDouble(message, field), out);
    case FieldDescriptor::CPPTYPE_BOOL:
      out += fields.GetBool(message, field) ? "true" : "false";
      return;
    default:
      std::abort();
  }
}

// Sorted by key, so that equal messages have equal text.
void AppendMap(const Message& message, const Reflection& fields, const FieldDescriptor* field,
               std::string& out) {
  std::vector<std::string> members;
  for (int i = 0; i < fields.FieldSize(message, field); ++i) {
    const Message& entry = fields.GetRepeatedMessage(message, field, i);
    std::string& member = members.emplace_back();
    AppendValue(entry, *entry.GetReflection(), entry.GetDescriptor()->map_key(), -1, member);
    member += ':';
    AppendValue(entry, *entry.GetReflection(), entry.GetDescriptor()->map_value(), -1, member);
  }
  std::ranges::sort(members);
  out += '{';
  for (const std::string& member : members) out.append(out.back() == '{' ? "" : ",").append(member);
  out += '}';
}

void AppendMessage(const Message& message, std::string& out) {
  static const google::protobuf::Descriptor* const kTimestamp = Timestamp::descriptor();
  const google::protobuf::Descriptor* type = message.GetDescriptor();
  if (type == kTimestamp) return AppendTimestamp(static_cast<const Timestamp&>(message), out);
  const Reflection& fields = *message.GetReflection();
  out += '{';
  for (int i = 0; i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    if (field->has_presence() && !fields.HasField(message, field)) continue;
    if (out.back() != '{') out += ',';
    out += '"';
    out += field->name();
    out += "\":";
    if (!field->is_repeated()) {
      AppendValue(message, fields, field, -1, out);
    } else if (field->is_map()) {
      AppendMap(message, fields, field, out);
    } else {
      out += '[';
      for (int j = 0, size = fields.FieldSize(message, field); j < size; ++j) {
        if (j > 0) out += ',';
        AppendValue(message, fields, field, j, out);
      }
      out += ']';
    }
  }
  out += '}';
}

}  // namespace

void AppendJsonString(std::string_view text, std::string& out) {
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
    out += text.substr(copied, start - copied);
    copied = i + 1;
    out +=
        byte == '"' || byte == '\\' ? fmt::format("\\{}", text[i]) : fmt::format("\\u{:04x}", byte);
  }
  out += text.substr(copied);
  out += '"';
}

std::string ToJson(const Message& message) {
  std::string out;
  out.reserve(2048);
  AppendMessage(message, out);
  return out;
}

}  // namespace slurmlens::wire
