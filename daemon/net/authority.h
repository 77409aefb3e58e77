#pragma once

#include <array>

namespace slurmlens::net {

// A certificate authority, by the SHA-256 of its public key, which outlasts a renewal.
using Authority = std::array<unsigned char, 32>;

}  // namespace slurmlens::net
