#include "wire/query.h"

#include <type_traits>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include "base/text.h"
#include "base/utf8.h"
#include "wire/query_value.h"
#include "wire/time_message.h"

namespace slurmlens::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

template <typename Value>
using Setter = void (Reflection::*)(Message*, const FieldDescriptor*,
                                    std::type_identity_t<Value>) const;

template <typename Value>
absl::Status Store(Message& request, const FieldDescriptor* field, absl::StatusOr<Value> value,
                   Setter<Value> set, Setter<Value> add) {
  if (!value.ok()) return value.status();
  (request.GetReflection()->*(field->is_repeated() ? add : set))(&request, field,
                                                                 *std::move(value));
  return absl::OkStatus();
}

absl::Status StoreTime(Message& request, const FieldDescriptor* field, const std::string& text) {
  ASSIGN_OR_RETURN(const TimeParts parts,
                   IsTimestamp(*field->message_type()) ? ReadTimestamp(text) : ReadDuration(text));
  const Reflection& fields = *request.GetReflection();
  SetTimeParts(parts, field->is_repeated() ? *fields.AddMessage(&request, field)
                                           : *fields.MutableMessage(&request, field));
  return absl::OkStatus();
}

// Sets a single field, or adds to a repeated one. CanBeParameter must hold for it.
absl::Status StoreValue(Message& request, const FieldDescriptor* field, const std::string& text) {
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return Store(request, field, ReadInteger<int32_t>(text), &Reflection::SetInt32,
                   &Reflection::AddInt32);
    case FieldDescriptor::CPPTYPE_INT64:
      return Store(request, field, ReadInteger<int64_t>(text), &Reflection::SetInt64,
                   &Reflection::AddInt64);
    case FieldDescriptor::CPPTYPE_UINT32:
      return Store(request, field, ReadInteger<uint32_t>(text), &Reflection::SetUInt32,
                   &Reflection::AddUInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return Store(request, field, ReadInteger<uint64_t>(text), &Reflection::SetUInt64,
                   &Reflection::AddUInt64);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return Store(request, field, ReadReal<float>(text), &Reflection::SetFloat,
                   &Reflection::AddFloat);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return Store(request, field, ReadReal<double>(text), &Reflection::SetDouble,
                   &Reflection::AddDouble);
    case FieldDescriptor::CPPTYPE_BOOL:
      return Store(request, field, ReadBool(text), &Reflection::SetBool, &Reflection::AddBool);
    case FieldDescriptor::CPPTYPE_ENUM:
      return Store(request, field, ReadEnum(*field->enum_type(), text), &Reflection::SetEnumValue,
                   &Reflection::AddEnumValue);
    case FieldDescriptor::CPPTYPE_STRING:
      return Store(
          request, field,
          field->type() == FieldDescriptor::TYPE_BYTES ? ReadBytes(text) : ReadString(text),
          &Reflection::SetString, &Reflection::AddString);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  return StoreTime(request, field, text);
}

absl::Status StoreParameter(Message& request, const FieldDescriptor* field,
                            const std::string& text) {
  if (!CanBeParameter(*field))
    return Invalid("a {} cannot be given in a query", field->is_map() ? "map" : "message");
  if (!field->is_repeated()) return StoreValue(request, field, text);
  for (const std::string& item : SplitCopy(text, ","))
    RETURN_IF_ERROR(StoreValue(request, field, item));
  return absl::OkStatus();
}

// Fails if setting `field` would overwrite one that was given before it.
absl::Status CheckNoConflict(const FieldDescriptor* field,
                             const std::vector<const FieldDescriptor*>& given) {
  if (field->is_repeated()) return absl::OkStatus();
  for (const FieldDescriptor* earlier : given) {
    if (earlier == field) return Invalid("{} is given twice", field->name());
    if (field->containing_oneof() && field->containing_oneof() == earlier->containing_oneof())
      return Invalid("{} cannot be given with {}", field->name(), earlier->name());
  }
  return absl::OkStatus();
}

absl::Status Unknown(const std::string& name, const google::protobuf::Descriptor& type) {
  std::vector<std::string_view> known;
  for (int i = 0; i < type.field_count(); ++i) {
    if (CanBeParameter(*type.field(i))) known.emplace_back(type.field(i)->name());
  }
  return Invalid("unknown parameter {}; this route takes {}", Quoted(name),
                 known.empty() ? "none" : Join(known, ", "));
}

}  // namespace

bool CanBeParameter(const FieldDescriptor& field) {
  const google::protobuf::Descriptor* message = field.message_type();
  return message == nullptr || IsTimestamp(*message) || IsDuration(*message);
}

absl::Status ReadParameters(const Parameters& parameters, Message& request) {
  std::vector<const FieldDescriptor*> given;
  for (const auto& [name, value] : parameters) {
    const FieldDescriptor* field = request.GetDescriptor()->FindFieldByName(name);
    if (field == nullptr || field->name() != name) return Unknown(name, *request.GetDescriptor());
    RETURN_IF_ERROR(CheckNoConflict(field, given));
    given.push_back(field);
    if (const absl::Status stored = StoreParameter(request, field, value); !stored.ok())
      return Annotate(name, stored);
  }
  return absl::OkStatus();
}

}  // namespace slurmlens::wire
