#pragma once

#include <memory>

#include "api/methods.h"
#include "serve/authenticator.h"
#include "serve/response_writer.h"

namespace slurmlens::serve {

// One call of the API. One thread at a time works on it.
struct Call {
  const api::Method* method = nullptr;
  std::shared_ptr<const api::Message> request;
  Credentials credentials;
  api::Transport transport = api::Transport::kHttp;
  ResponseWriterPtr writer;
  bool gzip = false;
  api::CallState call_state;
};

}  // namespace slurmlens::serve
