#pragma once

// The fields of `squeue --format` and `--Format`, with the values that it prints.

#include <span>
#include <string>
#include <string_view>

#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::cli {

struct SqueueField {
  char letter;             // For --format, or 0.
  std::string_view names;  // For --Format, with spaces between them.
  std::string_view title;
  std::string_view needs;  // Fields of the job, as a request names them.
  std::string_view order;  // The daemon's key for `--sort`. Empty if it has none.
  std::string (*value)(const v1::Job& job);
  bool overflows = false;  // Aligned right, a number or a list of nodes is never cut.
};

std::span<const SqueueField> SqueueFields();

// "PD" for PENDING, as %t has it. A state without a code stays as it is.
std::string CodeOfState(std::string_view state);
// The other way round, in any case.
std::string StateOfCode(std::string_view code);

}  // namespace slurmlens::cli
