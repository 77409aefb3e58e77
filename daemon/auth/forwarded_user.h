#pragma once

#include "auth/authenticator.h"
#include "collect/lookups/lookups.h"

namespace slurmlens::serve {

// Sets the uid of the user whom a trusted proxy names, and does nothing for any other caller. Never
// blocks: NotYet while the system is being asked. UNAUTHENTICATED for a name that it does not know.
Outcome<> LookUpForwardedUser(const Authenticator& authenticator, collect::GroupLookups& users,
                              Credentials& credentials);

}  // namespace slurmlens::serve
