#pragma once

#include "http/server.h"

namespace slurmlens::http {

// Sees to the response to a well-formed request. Never blocks.
void Route(serve::Dispatcher& dispatcher, Routes routes, const Request& request,
           const serve::Credentials& caller, Responder responder);

}  // namespace slurmlens::http
