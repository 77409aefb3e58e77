#pragma once

#include "base/text.h"
#include "base/utf8.h"
#include "display/words.h"
#include "flags/flags.h"
#include "rpc/client.h"
#include "terminal/table.h"
#include "wire/json.h"

namespace slurmlens::cli {

// The flags that say how any command shows its answer.
struct Output {
  bool json = false;
  std::optional<Duration> watch;
};

// One command of the program. Its members hold the values of its flags.
class Command {
 public:
  virtual ~Command() = default;

  virtual Flags flags() { return {}; }
  // Fails with INVALID_ARGUMENT on flags that do not go together.
  virtual absl::Status Check() const { return absl::OkStatus(); }
  virtual ExitCode Run(Client& client) const = 0;

  std::string_view name;
  Output output;
};

struct Screen {
  static Screen OfJson(const google::protobuf::Message& reply) {
    return {.json = wire::ToJson(reply)};
  }
  // The first of the lines has the titles.
  static Screen OfTable(Lines lines, bool no_header = false);

  Lines lines;
  std::string json;  // In place of the lines, for --json.
  ExitCode exit_code = kSuccess;
  size_t header_lines = 0;           // So many lines stay in sight while --watch scrolls.
  std::optional<int64_t> data_time;  // If it is not that of the replies' snapshots.
  bool hides_age = false;            // Its lines tell it, or it does not matter.
};

// A command whose answer is one screen. That is printed once, or with --watch again and again.
class View : public Command {
 public:
  ExitCode Run(Client& client) const final;
  virtual absl::StatusOr<Screen> Draw(Client& client, const Style& style) const = 0;
  // If it is to be printed again and again, each time below the last.
  virtual std::optional<Duration> repeat_period() const { return std::nullopt; }

 protected:
  // For a request's `fields`. --json prints all.
  std::string FieldsIfShown(std::string_view fields) const {
    return std::string(output.json ? "" : fields);
  }
};

// Says what went wrong, and returns the exit code for it.
ExitCode Fail(const absl::Status& error);

}  // namespace slurmlens::cli
