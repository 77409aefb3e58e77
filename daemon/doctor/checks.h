#pragma once

// The doctor's checks. Each reports what it finds.

#include <span>
#include <string_view>

#include "call/context.h"
#include "doctor/timed_runner.h"
#include "options/options.h"

namespace slurmlens::doctor {

// "monitor (uid 6005)"
std::string DescribeAccount(uint32_t uid);

// Which account is tested, and which files Slurm's commands are.
void CheckAccount();
void CheckPrograms(const Options& options);

// Tells from the commands' errors what stands between them and Slurm's daemons: slurm.conf, MUNGE,
// the controller or slurmdbd. Returns the errors that it has explained.
std::vector<std::string> CheckSlurm(const Snapshot& snapshot, std::span<const CommandRun> runs);

// These read what the sources gave, as an admin would see it.
void CheckSources(const Context& context, std::span<const CommandRun> runs,
                  std::span<const std::string> explained);
void CheckRights(const Context& context, const usage::PrivacyPolicy& policy);
void CheckGpus(const Context& context);
void CheckJobUse(const Context& context);
void CheckFit(const Context& context, const Options& options);

// False if the daemon could not listen on one. Nothing is left behind.
bool CheckAddresses(const Options& options);
void CheckCertificates(const Options& options);
void CheckCacheFolder(const Options& options);

// `cluster` is empty if it is not known. It changes nothing.
void CheckStateFolder(const Options& options, const std::string& cluster);

// Each prints one finding at once, so that a check that hangs loses none before it. The text may
// hold any bytes.
void ReportGood(std::string_view subject, std::string_view text);
void ReportWarning(std::string_view subject, std::string_view text, std::string_view cure = "");
void ReportFailure(std::string_view subject, std::string_view text, std::string_view cure = "");
// For what an earlier failure kept from being checked.
void ReportUnknown(std::string_view subject, std::string_view text);

bool HasReportedFailure();

// A line that is no finding.
void ReportLine(std::string_view text);

}  // namespace slurmlens::doctor
