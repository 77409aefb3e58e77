#pragma once

#include "auth/authenticator.h"
#include "serve/serving_state.h"

namespace slurmlens::serve {

// Sets the uid of the user whom a trusted proxy names, and does nothing for any other caller. Never
// blocks: NotYet while the system is being asked. UNAUTHENTICATED for a name that it does not know.
Outcome<> LookUpForwardedUser(const ServingState& state, collect::GroupLookups& users,
                              Credentials& credentials);

}  // namespace slurmlens::serve
