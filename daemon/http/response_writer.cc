#include "http/response_writer.h"

namespace slurmlens::http {
namespace {

serve::Bytes Text(const char* text) { return std::make_shared<const std::string>(text); }

}  // namespace

void HttpResponseWriter::Finish(absl::StatusOr<serve::BodyPtr> reply) {
  if (reply.ok() && !*reply) return responder_.EndStream({Text("event: end\ndata: {}\n\n")});
  Response response =
      reply.ok() ? Response{200, content_type_, *std::move(reply)} : ErrorResponse(reply.status());
  if (!unsent_) return responder_.Respond(std::move(response));
  responder_.EndStream({Text("event: error\ndata: "), response.body->parts[0], Text("\n")});
}

void HttpResponseWriter::Send(serve::BodyPtr message) {
  static const serve::Bytes kHead = Text(
      "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: no-store\r\n"
      "X-Accel-Buffering: no\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n");
  static const serve::Bytes kData = Text("data: ");
  static const serve::Bytes kEnd = Text("\n");
  static const serve::Bytes kHeartbeat = Text(": \n\n");
  std::vector<serve::Bytes> bytes;
  if (!unsent_) {
    unsent_ = std::make_shared<std::atomic<size_t>>(0);
    bytes.push_back(kHead);
  }
  if (message) {
    // JSON is one line. The connection lets go of it once it is written.
    *unsent_ += message->size();
    const serve::Bytes line(
        message->parts[0].get(),
        [message, unsent = unsent_](const std::string*) { *unsent -= message->size(); });
    if (!message->cursor.empty())
      bytes.push_back(std::make_shared<const std::string>("id: " + message->cursor + "\n"));
    bytes.insert(bytes.end(), {kData, line, kEnd});
  }
  if (!bytes.empty()) responder_.Stream(std::move(bytes), kHeartbeat);
}

}  // namespace slurmlens::http
