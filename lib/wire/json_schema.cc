#include "wire/json_schema.h"

#include <cstdint>

#include "base/text.h"
#include "wire/time_message.h"

namespace slurmlens::wire {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;

Json ReferenceTo(const std::string& name) { return {{"$ref", "#/components/schemas/" + name}}; }

Json ArrayOf(const Json& item) { return {{"type", "array"}, {"items", item}}; }

Json MapOf(const FieldDescriptor& key, const Json& value) {
  Json schema = {{"type", "object"}, {"additionalProperties", value}};
  if (key.cpp_type() == FieldDescriptor::CPPTYPE_BOOL) {
    schema["propertyNames"]["enum"] = Json::array({"false", "true"});
  } else if (key.cpp_type() != FieldDescriptor::CPPTYPE_STRING) {
    schema["propertyNames"]["pattern"] = "^-?[0-9]+$";
  }
  return schema;
}

}  // namespace

Json JsonSchemas::ForMessage(const Descriptor& message) {
  if (IsTimestamp(message)) return {{"type", "string"}, {"format", "date-time"}};
  // The format "duration" would mean ISO 8601's "PT1.5S".
  if (IsDuration(message)) return {{"type", "string"}, {"pattern", R"(^-?[0-9]+(\.[0-9]+)?s$)"}};
  const std::string name = ComponentName(message.full_name());
  // The entry is made first, so that a message may hold itself.
  if (!components_.try_emplace(name).second) return ReferenceTo(name);
  Json required = Json::array();
  Json properties = Json::object();
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor& field = *message.field(i);
    Json property = {{"description", CommentOn(field)}};
    property.update(ForField(field));
    properties[std::string(field.name())] = std::move(property);
    if (!field.has_presence()) required.push_back(field.name());
  }
  return Add(name, {{"type", "object"},
                    {"description", CommentOn(message)},
                    {"required", required},
                    {"properties", properties}});
}

Json JsonSchemas::Add(const std::string& name, Json schema) {
  components_[name] = std::move(schema);
  return ReferenceTo(name);
}

Json JsonSchemas::ForField(const FieldDescriptor& field) {
  if (field.is_map()) {
    const Descriptor& entry = *field.message_type();
    return MapOf(*entry.map_key(), ForValue(*entry.map_value()));
  }
  return field.is_repeated() ? ArrayOf(ForValue(field)) : ForValue(field);
}

// The strings that stand for NaN and the infinities are not described: a generated client would
// lose its number type for every float and double.
Json JsonSchemas::ForValue(const FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return {{"type", "integer"}, {"format", "int32"}};
    case FieldDescriptor::CPPTYPE_INT64:
      return {{"type", "integer"}, {"format", "int64"}};
    case FieldDescriptor::CPPTYPE_UINT32:
      return {{"type", "integer"}, {"format", "int64"}, {"minimum", 0}, {"maximum", UINT32_MAX}};
    case FieldDescriptor::CPPTYPE_UINT64:
      return {{"type", "integer"}, {"format", "int64"}, {"minimum", 0}};
    case FieldDescriptor::CPPTYPE_FLOAT:
      return {{"type", "number"}, {"format", "float"}};
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return {{"type", "number"}, {"format", "double"}};
    case FieldDescriptor::CPPTYPE_BOOL:
      return {{"type", "boolean"}};
    case FieldDescriptor::CPPTYPE_ENUM:
      return ForEnum(*field.enum_type());
    case FieldDescriptor::CPPTYPE_STRING:
      if (field.type() == FieldDescriptor::TYPE_BYTES)
        return {{"type", "string"}, {"contentEncoding", "base64"}};
      return {{"type", "string"}};
    case FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  return ForMessage(*field.message_type());
}

// Only names are described, because a server sends no number that its own schema lacks.
Json JsonSchemas::ForEnum(const EnumDescriptor& type) {
  Json names = Json::array();
  for (int i = 0; i < type.value_count(); ++i) names.push_back(type.value(i)->name());
  return Add(ComponentName(type.full_name()),
             {{"type", "string"}, {"description", CommentOn(type)}, {"enum", names}});
}

std::string JsonSchemas::ComponentName(std::string_view full_name) const {
  ConsumePrefix(full_name, package_ + ".");
  return std::string(full_name);
}

}  // namespace slurmlens::wire
