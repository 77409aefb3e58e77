#pragma once

#include <memory>

#include "base/status.h"
#include "quotas/quota.h"
#include "serve/body.h"

namespace slurmlens::serve {

// A transport's end of one call. Thread-safe, and never blocks.
class ResponseWriter {
 public:
  virtual ~ResponseWriter() = default;

  // Ends the call with its reply or an error. Called once. A stream ends with an error, or with
  // null once its messages have been sent.
  virtual void Finish(absl::StatusOr<BodyPtr> reply) = 0;
  // Of a stream: sends one message, or with null only says that the stream is open.
  virtual void Send(BodyPtr message) = 0;
  // The bytes of messages that the caller has not taken yet.
  virtual size_t unsent_bytes() const = 0;
  // The caller has gone, so nothing more need be done.
  virtual bool abandoned() const = 0;

  // Keeps the permit until the transport is done with the call. Call it before all else.
  void Keep(Quota::Permit permit) { permit_ = std::move(permit); }

 private:
  Quota::Permit permit_;
};
using ResponseWriterPtr = std::shared_ptr<ResponseWriter>;

}  // namespace slurmlens::serve
