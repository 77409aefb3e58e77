#include "wire/openapi.h"

#include <map>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include "wire/json.h"

namespace slurmlens::wire {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::MethodDescriptor;

// The JSON schemas of the messages met so far, by name.
using Schemas = std::map<std::string, std::string>;

constexpr std::string_view kErrorSchema =
    R"({"type":"object","required":["error"],)"
    R"("properties":{"error":{"$ref":"#/components/schemas/Error"}}})";

constexpr std::string_view kStreamDescription =
    "Server-sent events. The `data` of each is one line of JSON, as in `x-event-data`. An event "
    "named `error` holds an ErrorBody and ends the stream.";

std::string JsonText(std::string_view text) {
  std::string json;
  AppendJsonString(text, json);
  return json;
}

// The comment above a part of the schema, as a JSON string of one line.
std::string CommentOn(const auto& part) {
  google::protobuf::SourceLocation location;
  part.GetSourceLocation(&location);
  std::string text = location.leading_comments;
  std::erase(text, '\n');  // Each line begins with a space.
  return JsonText(text.erase(0, text.find_first_not_of(' ')));
}

std::string ReferenceTo(const Descriptor& message, Schemas& schemas);

// This and the next give the members of a JSON schema, without its braces.
std::string ValueSchema(const FieldDescriptor& field, Schemas& schemas) {
  static const std::map<FieldDescriptor::CppType, std::string_view> kScalars = {
      {FieldDescriptor::CPPTYPE_BOOL, R"("type":"boolean")"},
      {FieldDescriptor::CPPTYPE_DOUBLE, R"("type":"number","format":"double")"},
      {FieldDescriptor::CPPTYPE_STRING, R"("type":"string")"},
      {FieldDescriptor::CPPTYPE_UINT32, R"("type":"integer","format":"int64","minimum":0,)"
                                        R"("maximum":4294967295)"},
      {FieldDescriptor::CPPTYPE_UINT64, R"("type":"integer","format":"int64","minimum":0)"}};
  const Descriptor* message = field.message_type();
  if (!message) return std::string(kScalars.at(field.cpp_type()));
  if (message->full_name() == "google.protobuf.Timestamp")
    return R"("type":"string","format":"date-time")";
  return ReferenceTo(*message, schemas);
}

std::string FieldSchema(const FieldDescriptor& field, Schemas& schemas) {
  if (field.is_map()) {
    return fmt::format(R"("type":"object","additionalProperties":{{{}}})",
                       ValueSchema(*field.message_type()->map_value(), schemas));
  }
  const std::string value = ValueSchema(field, schemas);
  return field.is_repeated() ? fmt::format(R"("type":"array","items":{{{}}})", value) : value;
}

// Adds `message`, and all that it holds, to `schemas`.
std::string ReferenceTo(const Descriptor& message, Schemas& schemas) {
  if (const auto [entry, is_new] = schemas.try_emplace(std::string(message.name())); is_new) {
    std::vector<std::string> properties;
    std::vector<std::string> required;
    for (int i = 0; i < message.field_count(); ++i) {
      const FieldDescriptor& field = *message.field(i);
      properties.push_back(fmt::format(R"("{}":{{"description":{},{}}})", field.name(),
                                       CommentOn(field), FieldSchema(field, schemas)));
      if (!field.has_presence()) required.push_back(fmt::format(R"("{}")", field.name()));
    }
    entry->second =
        fmt::format(R"({{"type":"object","description":{},"required":[{}],"properties":{{{}}}}})",
                    CommentOn(message), fmt::join(required, ","), fmt::join(properties, ","));
  }
  return fmt::format(R"("$ref":"#/components/schemas/{}")", message.name());
}

std::string ParametersOf(const Descriptor& request, std::string_view path, Schemas& schemas) {
  std::vector<std::string> parameters;
  for (int i = 0; i < request.field_count(); ++i) {
    const FieldDescriptor& field = *request.field(i);
    const bool in_path = path.find(fmt::format("{{{}}}", field.name())) != path.npos;
    parameters.push_back(fmt::format(
        R"({{"name":"{}","in":"{}","required":{},"description":{},"schema":{{{}}}}})", field.name(),
        in_path ? "path" : "query", in_path, CommentOn(field), FieldSchema(field, schemas)));
  }
  return fmt::format("[{}]", fmt::join(parameters, ","));
}

std::string SuccessOf(const MethodDescriptor& method, Schemas& schemas) {
  const std::string reply = ReferenceTo(*method.output_type(), schemas);
  if (method.server_streaming()) {
    return fmt::format(R"("200":{{"description":"{}","content":{{"text/event-stream":)"
                       R"({{"schema":{{"type":"string"}},"x-event-data":{{{}}}}}}}}})",
                       kStreamDescription, reply);
  }
  return fmt::format(
      R"("200":{{"description":"The reply.","content":{{"application/json":{{"schema":{{{}}}}}}}}},)"
      R"("304":{{"description":"The reply has the ETag given in If-None-Match."}})",
      reply);
}

std::string PathItem(const MethodDescriptor& method, std::string_view path, Schemas& schemas) {
  return fmt::format(
      R"("{}":{{"get":{{"operationId":"{}","description":{},"parameters":{},"responses":{{{},)"
      R"("default":{{"description":"An error.","content":{{"application/json":)"
      R"({{"schema":{{"$ref":"#/components/schemas/ErrorBody"}}}}}}}}}}}}}})",
      path, method.name(), CommentOn(method), ParametersOf(*method.input_type(), path, schemas),
      SuccessOf(method, schemas));
}

}  // namespace

std::string OpenApiDocument(std::string_view schema, std::string_view service,
                            std::span<const HttpRoute> routes, std::string_view version) {
  google::protobuf::FileDescriptorSet files;
  files.ParseFromArray(schema.data(), static_cast<int>(schema.size()));
  google::protobuf::DescriptorPool pool;
  for (const auto& file : files.file()) pool.BuildFile(file);
  const auto& api = *pool.FindServiceByName(std::string(service));

  Schemas schemas = {{"ErrorBody", std::string(kErrorSchema)}};
  ReferenceTo(*api.file()->FindMessageTypeByName("Error"), schemas);
  std::vector<std::string> paths;
  for (const HttpRoute& route : routes)
    paths.push_back(
        PathItem(*api.FindMethodByName(std::string(route.method)), route.path, schemas));
  std::vector<std::string> components;
  for (const auto& [name, json] : schemas)
    components.push_back(fmt::format(R"("{}":{})", name, json));

  // The server's address is relative to the document's, so that it holds behind a path prefix.
  return fmt::format(
      R"({{"openapi":"3.1.0","info":{{"title":"slurmlens","version":{},"description":{}}},)"
      R"("servers":[{{"url":"."}}],"paths":{{{}}},"components":{{"schemas":{{{}}}}}}})"
      "\n",
      JsonText(version), CommentOn(api), fmt::join(paths, ","), fmt::join(components, ","));
}

}  // namespace slurmlens::wire
