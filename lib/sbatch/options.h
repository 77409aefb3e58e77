#pragma once

// The options of `sbatch`, and what each means for a fit. terms/table.cc lists them.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "slurmlens/v1/slurmlens.pb.h"
#include "terms/terms.h"

namespace slurmlens::sbatch {

struct Option {
  enum Value : uint8_t { kRequired, kOptional, kNone };

  // One of the three ways to ask for memory, which exclude each other.
  bool is_memory() const { return name == "mem" || name.starts_with("mem-per-"); }
  bool is_harmless() const { return treatment->kind == terms::Treatment::kHarmless; }

  std::string_view name;
  char letter = 0;
  Value value = kRequired;
  int first_release = 0;
  const terms::Treatment* treatment = nullptr;
  // Sets the fields that it has, and returns false for a value that is not `expected`. May be null.
  bool (*read)(std::string_view text, v1::FindCapacityRequest& request) = nullptr;
  std::string_view expected;
};

// One use of an option.
struct GivenOption {
  std::string AsFlag() const;
  // "--mem=200G (train.sh, line 3)"
  std::string WithPlace() const;

  const Option* option;
  std::string value;
  std::string where;  // "train.sh, line 3" or "SBATCH_QOS". Empty on the command line.
  bool is_variable = false;
};

std::span<const Option> Options();

// By its whole name. Null if there is none, as for the next two.
const Option* FindOption(std::string_view name);
const Option* OptionOfVariable(std::string_view variable);
const GivenOption* FindGiven(std::span<const GivenOption> options, std::string_view name);

// Of options in the order of script, environment and command line, those that `sbatch` goes by.
std::vector<GivenOption> InForce(std::span<const GivenOption> options);

// What may come of an option that the fit does not judge with this value.
std::optional<terms::Unjudged> UnjudgedOf(const GivenOption& given);

// Sets the option's fields. Fails with INVALID_ARGUMENT on a value that `sbatch` refuses, but a
// command line may have "2h" or "1.5T", as offers spell those anew.
absl::Status Apply(const GivenOption& given, v1::FindCapacityRequest& request);

}  // namespace slurmlens::sbatch
