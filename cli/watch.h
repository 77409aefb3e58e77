#pragma once

#include "views/views.h"

namespace slurmlens::cli {

// Shows a view again and again, until q, a signal or a closed pipe. It goes on while the
// daemon is down; an error in the request ends it.
ExitCode Watch(View view, Client& client, const Arguments& arguments);

}  // namespace slurmlens::cli
