#pragma once

#include <memory>

#include "api/methods.h"
#include "serve/gate.h"
#include "serve/outlet.h"

namespace slurmlens::serve {

// One call of the API. One thread at a time works on it.
struct Call {
  const api::Method* method = nullptr;
  std::shared_ptr<const api::Message> request;
  Credentials credentials;
  api::Transport transport = api::Transport::kHttp;
  OutletPtr outlet;
  bool gzip = false;
  api::Progress progress;
};

}  // namespace slurmlens::serve
