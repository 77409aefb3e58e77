#pragma once

// Writes what `sacctmgr` prints, from rows such as "Name=normal MaxTRESPU=gres/gpu=8".

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace slurmlens::test {

// A row names a column by its title without spaces. Of two values for a column the later counts.
inline std::string BarTable(std::string_view header, const std::vector<std::string>& rows) {
  std::string keys(header);
  std::erase(keys, ' ');
  const std::vector<std::string_view> titles = Split(keys, "|");
  std::string output = std::string(header) + "\n";
  for (const std::string& row : rows) {
    std::vector<std::string_view> fields(titles.size());
    for (const std::string_view item : Split(row, " ")) {
      const auto [title, value] = Cut(item, '=');
      fields.at(std::ranges::find(titles, title) - titles.begin()) = value;
    }
    output += Join(fields, "|") + "\n";
  }
  return output;
}

inline std::string AssociationsOutput(const std::vector<std::string>& rows) {
  return BarTable(
      "Account|User|Partition|QOS|Def QOS|ParentName|Cluster|GrpJobs|GrpTRES|GrpSubmit|GrpWall|"
      "GrpTRESMins|GrpTRESRunMins|MaxJobs|MaxTRES|MaxTRESPerNode|MaxSubmit|MaxWall|MaxTRESMins",
      rows);
}

inline std::string QosOutput(const std::vector<std::string>& rows) {
  return BarTable(
      "Name|Priority|GraceTime|Preempt|PreemptExemptTime|PreemptMode|Flags|UsageFactor|LimitFactor|"
      "GrpTRES|GrpTRESMins|GrpTRESRunMins|GrpJobs|GrpSubmit|GrpWall|MaxTRES|MaxTRESPerNode|"
      "MaxTRESMins|MaxWall|MaxTRESPU|MaxJobsPU|MaxSubmitPU|MaxTRESPA|MaxJobsPA|MaxSubmitPA|MinTRES|"
      "MaxTRESRunMinsPA|MaxTRESRunMinsPU",
      rows);
}

// What `scontrol --oneliner show assoc_mgr` prints around the lines of its records.
inline std::string PastUsesOutput(const std::string& associations, const std::string& qos = "") {
  return "Current Association Manager state\n\nAssociation Records\n\n" + associations +
         "\nQOS Records\n\n" + qos;
}

}  // namespace slurmlens::test
