#pragma once

#include <memory>
#include <string>

#include "arguments.h"

namespace grpc {
class ChannelCredentials;
}

namespace slurmlens::cli {

// The first token of --token-file, else SLURMLENS_TOKEN. Empty if there is none.
absl::StatusOr<std::string> TokenOf(const Arguments& arguments);

// TLS if any of its options is given.
absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ChannelCredentialsOf(
    const Arguments& arguments);

bool UsesTls(const Arguments& arguments);

}  // namespace slurmlens::cli
