#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "base/units.h"
#include "sbatch_options.h"

namespace slurmlens::cli {

enum ExitCode : uint8_t {
  kSuccess = 0,
  kNo = 1,  // A job did not succeed, or nothing fits.
  kUsage = 2,
  kTimeout = 3,
  kUnreachable = 4,
  kRefused = 5,  // The daemon answered with an error.
};

// Of `jobs` and `history`.
struct JobFilters {
  std::vector<std::string> users;
  std::vector<std::string> accounts;
  std::vector<std::string> partitions;
  std::vector<std::string> qos;
  std::vector<std::string> names;
  std::vector<std::string> ids;
  std::vector<std::string> nodes;
  std::vector<std::string> states;
  bool has_empty = false;  // -u or -p was given no name.
};

struct Arguments {
  std::string text_to_print;  // For --help and --version, which ask for nothing else.
  std::string command = "nodes";
  std::string server;
  std::string token_file;
  bool tls = false;
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  bool json = false;
  std::optional<Duration> watch;

  std::string partition;
  std::string gpu_model;
  std::string user;
  bool me = false;
  bool all = false;
  std::string search;
  std::string sort = "name";
  bool verbose = false;
  bool resources = false;
  std::vector<std::string> nodes;

  JobFilters filters;
  bool no_header = false;
  std::optional<std::string> format;
  std::string order;
  bool start = false;
  std::string ended_since;  // As ParsePastTime reads it, and so is the next.
  std::string ended_until;
  bool each_task = false;

  std::vector<std::string> ids;
  bool fail_fast = false;
  std::string until = "finished";
  std::optional<Duration> timeout;
  Duration reconnect = std::chrono::minutes(5);

  std::string account;
  std::string script;
  std::vector<GivenOption> job_options;
};

absl::StatusOr<Arguments> ParseArguments(int argc, const char* const* argv);

// The name of the account that runs this program. Empty if the system has none for it.
std::string OwnName();

}  // namespace slurmlens::cli
