#pragma once

namespace slurmlens {

// "1.0.0 (commit 1a2b3c4)". The target slurmlens_version defines it.
const char* VersionWithCommit();

}  // namespace slurmlens
