#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collect/process/process_runner.h"
#include "collect/sources/source_table.h"
#include "net/address.h"
#include "net/tls.h"
#include "serve/settings.h"
#include "system/log.h"
#include "usage/counting/node_usage.h"

namespace slurmlens {

// The daemon's whole configuration, validated. docs/configuration.md describes it.
struct Options {
  std::vector<net::Address> http;
  std::vector<net::Address> grpc;
  std::vector<net::Address> metrics;
  collect::Timing timing;
  collect::ProcessSettings commands;
  bool no_wait_polling = false;
  std::string replay;
  collect::SourceSettings sources;
  usage::CountingRules counting;
  net::TlsFiles tls;
  std::string token_file;
  serve::Settings serving;
  LogLevel log_level = LogLevel::kInfo;
  std::vector<std::string> warnings;  // About settings that are allowed but unwise.
};

// The choice between Slurm and --replay. The rest of the daemon sees only a CommandRunner.
std::unique_ptr<collect::CommandRunner> RunnerFor(const Options& options);

// Sets what follows from the choice, and adds the warnings about running commands.
void AdjustToRunner(Options& options);

// Such as "runs /usr/bin/sinfo". Empty if there is nothing to run.
std::string DescribeRunner(const Options& options);

}  // namespace slurmlens
