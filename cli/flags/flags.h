#pragma once

// Commands describe their flags as data, so that only one file needs the costly headers of CLI11.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/status.h"
#include "base/units.h"

namespace slurmlens::cli {

using Words = std::vector<std::string>;

struct FlagReader {
  std::function<bool(const std::string&)> read;  // False for a value that is not `expected`.
  std::string_view expected;
};

struct FlagRules {
  enum Use : uint8_t {
    kPlain,
    kLastWins,
    kEachIsRead,
    kValueIsOptional,  // It can only follow "=". Without one, the reader is given "".
    kSplitAtCommas,
    kOneOrMore,
    kExactlyOne,
  };

  Use use = kPlain;
  std::string excludes;  // An earlier flag of the same command.
  std::string variable;  // Of the environment. The flag overrides it.
  Words choices;
};

struct Flag {
  std::string names;  // "-p,--partition", or "NAME" for an argument without a flag.
  std::string_view value_name;
  std::string_view help;  // If it is empty, --help leaves the flag out.
  std::variant<bool*, std::string*, std::optional<std::string>*, Words*, FlagReader> target;
  FlagRules rules;
};

using Flags = std::vector<Flag>;

FlagReader PeriodReader(std::optional<Duration>& target);

struct CommandFlags {
  std::string_view name;
  std::string_view help;
  Flags flags;
};

struct ParsedFlags {
  size_t command = 0;         // Its index. The first is the default.
  std::string text_to_print;  // For --help and --version, which ask for nothing else.
};

// Sets the targets of the flags that `words` has. Fails with INVALID_ARGUMENT.
absl::StatusOr<ParsedFlags> ParseFlags(Words words, const Flags& shared,
                                       std::span<const CommandFlags> commands);

// Rewrites what people type and the parser cannot take: -h for --noheader, squeue's long
// options cut short, --watch without its value, "--mem 200 G", and no command at all.
Words Respell(Words words, std::span<const CommandFlags> with_flags);

}  // namespace slurmlens::cli
