#pragma once

#include "client.h"

namespace slurmlens::cli {

// Waits for all the jobs at once, and prints each as it ends.
ExitCode Wait(Client& client, const Arguments& arguments);

}  // namespace slurmlens::cli
