#pragma once

#include <span>
#include <string>
#include <string_view>

namespace slurmlens::wire {

struct HttpRoute {
  std::string_view method;  // "GetNode"
  std::string_view path;    // "/v1/nodes/{name}": the braces name a field of the request.
};

// An OpenAPI 3.1 document for `service`, as ToJson and ReadParameters put it on the wire.
// `schema` is the output of `protoc --include_imports --include_source_info`; its comments become
// the descriptions. It must hold the service, each route's method, and a message named Error.
// A field of a request that cannot be a parameter is left out.
std::string OpenApiDocument(std::string_view schema, std::string_view service,
                            std::span<const HttpRoute> routes, std::string_view version);

}  // namespace slurmlens::wire
