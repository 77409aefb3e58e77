#pragma once

#include <string_view>

namespace slurmlens::doctor {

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
