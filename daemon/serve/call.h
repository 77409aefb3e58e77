#pragma once

#include <memory>

#include "api/methods.h"
#include "auth/authenticator.h"
#include "serve/response_writer.h"

namespace slurmlens::serve {

// One call of the API. One thread at a time works on it.
struct Call {
  const api::Method* method = nullptr;
  std::shared_ptr<const api::Message> request;
  Credentials credentials;
  Transport transport = Transport::kHttp;
  ResponseWriterPtr writer;
  bool gzip = false;
  CallState call_state;

  // The dispatcher sets the rest.
  CallInputs inputs;  // Of the latest run.
  // Freeing a long list takes a sixth of its time, so that waits until it has been sent off.
  std::unique_ptr<const api::Message> response;
  uint64_t client = 0;
  Quota::Permit waiting;  // From when it first has to wait.
  Quota::Permit bytes;    // Of its request and its state, from then too.
  size_t request_bytes = 0;
  bool has_run = false;
  Tick stalled_since = Tick::max();  // Of a stream whose reader takes nothing.
};
using CallPtr = std::shared_ptr<Call>;

}  // namespace slurmlens::serve
