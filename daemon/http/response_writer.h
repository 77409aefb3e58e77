#pragma once

#include <atomic>

#include "http/connection.h"
#include "serve/response_writer.h"

namespace slurmlens::http {

// Turns a call's outcome into a response, and a stream's messages into server-sent events.
class HttpResponseWriter final : public serve::ResponseWriter {
 public:
  HttpResponseWriter(Responder responder, std::string_view content_type)
      : responder_(std::move(responder)), content_type_(content_type) {}

  void Finish(absl::StatusOr<serve::BodyPtr> reply) override;
  void Send(serve::BodyPtr message) override;
  size_t unsent_bytes() const override { return unsent_ ? unsent_->load() : 0; }
  bool abandoned() const override { return responder_.abandoned(); }

 private:
  const Responder responder_;
  const std::string_view content_type_;
  std::shared_ptr<std::atomic<size_t>> unsent_;  // Set once it streams.
};

}  // namespace slurmlens::http
