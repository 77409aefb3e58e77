#include <google/protobuf/message.h>

#include "base/utf8.h"
#include "http/assets.h"
#include "http/response_writer.h"
#include "http/server.h"

namespace slurmlens::http {
namespace {

constexpr std::string_view kPrometheusText = "text/plain; version=0.0.4; charset=utf-8";

Response HealthResponse(const absl::Status& health) {
  return health.ok() ? Response{200, "text/plain", serve::MakeBody("ok\n")} : ErrorResponse(health);
}

// The request's parameters, with the one that is part of its path, if it matches `route`.
std::optional<wire::Parameters> Match(std::string_view route, const Request& request) {
  const auto [before, rest] = Cut(route, '{');
  const auto [field, after] = Cut(rest, '}');
  std::string_view path = request.path;
  if (!ConsumePrefix(path, before) || !path.ends_with(after)) return std::nullopt;
  path.remove_suffix(after.size());
  if (field.empty() != path.empty() || Contains(path, '/')) return std::nullopt;
  wire::Parameters parameters = request.parameters;
  if (!field.empty()) parameters.emplace_back(field, path);
  return parameters;
}

}  // namespace

void Route(serve::Dispatcher& dispatcher, Routes routes, const Request& request,
           const serve::Credentials& caller, Responder responder) {
  if (request.path == "/metrics") {
    return dispatcher.Scrape(
        caller, request.accepts_gzip,
        std::make_shared<HttpResponseWriter>(std::move(responder), kPrometheusText));
  }
  if (request.path == "/healthz") return responder.Respond(HealthResponse(absl::OkStatus()));
  if (request.path == "/readyz")
    return responder.Respond(HealthResponse(dispatcher.Readiness(caller)));
  if (routes == Routes::kMetricsOnly) {
    return responder.Respond(ErrorResponse(
        absl::NotFoundError("this address serves only /metrics, /healthz and /readyz")));
  }
  for (const api::Method& method : api::Methods()) {
    std::optional<wire::Parameters> parameters = Match(method.route, request);
    if (!parameters) continue;
    if (method.is_stream && request.head_only)
      return responder.Respond(ErrorResponse(Invalid("a stream needs GET"), 405));
    // A browser reconnects to the same address, with the last cursor in this header.
    if (method.cursor_of != nullptr && !request.last_event_id.empty()) {
      std::erase_if(*parameters, [](const auto& parameter) { return parameter.first == "after"; });
      parameters->emplace_back("after", request.last_event_id);
    }
    const std::shared_ptr<api::Message> message(method.request->New());
    if (const absl::Status read = wire::ReadParameters(*parameters, *message); !read.ok())
      return responder.Respond(ErrorResponse(read));
    return dispatcher.Start({&method, message, caller, Transport::kHttp,
                             std::make_shared<HttpResponseWriter>(std::move(responder), kJson),
                             request.accepts_gzip && !method.is_stream});
  }
  if (const Asset* asset = FindAsset(request.path)) {
    return responder.Respond({200, asset->content_type,
                              request.accepts_gzip ? asset->gzipped : asset->plain,
                              asset->headers});
  }
  responder.Respond(
      ErrorResponse(absl::NotFoundError("there is no route " + Quoted(request.path))));
}

}  // namespace slurmlens::http
