#include <unistd.h>

#include <atomic>

#include "base/utf8.h"
#include "doctor/checks.h"
#include "system/files.h"

namespace slurmlens::doctor {
namespace {

std::atomic<bool> has_reported_failure = false;

void ReportFinding(std::string_view outcome, std::string_view subject, std::string_view text,
                   std::string_view cure) {
  ReportLine(fmt::format("{:8} {:14} {}", outcome, subject, text));
  if (!cure.empty()) ReportLine(fmt::format("{:23} Cure: {}", "", cure));
}

}  // namespace

void ReportGood(std::string_view subject, std::string_view text) {
  ReportFinding("ok", subject, text, "");
}

void ReportWarning(std::string_view subject, std::string_view text, std::string_view cure) {
  ReportFinding("warning", subject, text, cure);
}

void ReportFailure(std::string_view subject, std::string_view text, std::string_view cure) {
  has_reported_failure = true;
  ReportFinding("FAILED", subject, text, cure);
}

void ReportUnknown(std::string_view subject, std::string_view text) {
  ReportFinding("unknown", subject, text, "");
}

bool HasReportedFailure() { return has_reported_failure; }

void ReportLine(std::string_view text) { WriteWhole(STDOUT_FILENO, Printable(text) + "\n"); }

}  // namespace slurmlens::doctor
