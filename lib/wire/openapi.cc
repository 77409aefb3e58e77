#include "wire/openapi.h"

#include <fmt/core.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include "wire/json_schema.h"
#include "wire/query.h"

namespace slurmlens::wire {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::MethodDescriptor;

constexpr std::string_view kStreamDescription =
    "Server-sent events. The `data` of each is one line of JSON, as in `x-event-data`. An event "
    "named `error` holds an ErrorBody and ends the stream. One named `end` ends a stream "
    "that is complete.";

Json ParametersOf(const Descriptor& request, std::string_view path, JsonSchemas& schemas) {
  Json parameters = Json::array();
  for (int i = 0; i < request.field_count(); ++i) {
    const FieldDescriptor& field = *request.field(i);
    if (!CanBeParameter(field)) continue;
    const bool in_path = path.find(fmt::format("{{{}}}", field.name())) != path.npos;
    parameters.push_back({{"name", field.name()},
                          {"in", in_path ? "path" : "query"},
                          {"required", in_path},
                          {"description", CommentOn(field)},
                          {"schema", schemas.ForField(field)}});
  }
  return parameters;
}

Json JsonResponse(std::string_view description, const Json& schema) {
  Json response = {{"description", description}};
  response["content"]["application/json"]["schema"] = schema;
  return response;
}

Json StreamResponse(const Json& event) {
  Json response = {{"description", kStreamDescription}};
  response["content"]["text/event-stream"] = {{"schema", {{"type", "string"}}},
                                              {"x-event-data", event}};
  return response;
}

Json ResponsesOf(const MethodDescriptor& method, const Json& error_body, JsonSchemas& schemas) {
  const Json reply = schemas.ForMessage(*method.output_type());
  Json responses;
  if (method.server_streaming()) {
    responses["200"] = StreamResponse(reply);
  } else {
    responses["200"] = JsonResponse("The reply.", reply);
    responses["304"]["description"] = "The reply has the ETag given in If-None-Match.";
  }
  responses["default"] = JsonResponse("An error.", error_body);
  return responses;
}

Json AddErrorBody(const Descriptor& error, JsonSchemas& schemas) {
  return schemas.Add("ErrorBody", {{"type", "object"},
                                   {"required", Json::array({"error"})},
                                   {"properties", {{"error", schemas.ForMessage(error)}}}});
}

}  // namespace

std::string OpenApiDocument(std::string_view schema, std::string_view service,
                            std::span<const HttpRoute> routes, std::string_view version) {
  google::protobuf::FileDescriptorSet files;
  if (!files.ParseFromArray(schema.data(), static_cast<int>(schema.size())))
    throw std::invalid_argument("the embedded schema is not a FileDescriptorSet");
  google::protobuf::DescriptorPool pool;
  for (const auto& file : files.file()) pool.BuildFile(file);
  const auto& api = *pool.FindServiceByName(std::string(service));

  JsonSchemas schemas(std::string(api.file()->package()));
  const Json error_body = AddErrorBody(*api.file()->FindMessageTypeByName("Error"), schemas);
  Json paths = Json::object();
  for (const HttpRoute& route : routes) {
    const MethodDescriptor& method = *api.FindMethodByName(std::string(route.method));
    paths[std::string(route.path)]["get"] = {
        {"operationId", method.name()},
        {"description", CommentOn(method)},
        {"parameters", ParametersOf(*method.input_type(), route.path, schemas)},
        {"responses", ResponsesOf(method, error_body, schemas)}};
  }

  // The server's address is relative to the document's, so that it holds behind a path prefix.
  const Json server = {{"url", "."}};
  const Json document = {
      {"openapi", "3.1.0"},
      {"info", {{"title", "slurmlens"}, {"version", version}, {"description", CommentOn(api)}}},
      {"servers", Json::array({server})},
      {"paths", paths},
      {"components", {{"schemas", schemas.components()}}}};
  // protoc does not check that comments are UTF-8.
  return document.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace slurmlens::wire
