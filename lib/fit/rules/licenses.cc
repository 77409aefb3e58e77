// The cluster has too few of a licence, or too few free.

#include "base/utf8.h"
#include "fit/rules/rule_list.h"
#include "fit/state/license_use.h"

namespace slurmlens::fit {
namespace {

struct LackedLicense {
  std::string name;
  uint64_t needed = 0;
  uint64_t total = 0;
  uint64_t free = 0;
};

// When enough of the jobs that hold it have ended.
int64_t FreedAt(const LicenseUse::Held& held, uint64_t lacking) {
  for (const auto& [end, count] : held.by_end) {
    if (count >= lacking) return end;
    lacking -= count;
  }
  return kNoEnd;
}

Rejections CheckLicense(const Facts& facts, const Licenses& all, const CountedItem& wanted) {
  const auto license = std::ranges::find(all.rows, wanted.name, &License::name);
  const uint64_t total = license == all.rows.end() ? 0 : license->total;
  if (wanted.count > total)
    return facts.Never(kLicensesRule, LackedLicense{wanted.name, wanted.count, total});
  if (wanted.count == 0) return {};
  const LicenseUse::Held* held =
      facts.context.waiting != nullptr ? &LicenseUse::Of(facts.context.data)[wanted.name] : nullptr;
  // What other clusters use of a remote licence shows only in what is free.
  const uint64_t elsewhere = license->is_remote ? Less(total, license->used + license->free) : 0;
  const uint64_t reserved =
      facts.submission().reservation == nullptr ? license->reserved.value_or(0) : 0;
  const uint64_t free =
      Less(total, (held != nullptr ? held->count : license->used) + elsewhere + reserved);
  if (wanted.count <= free) return {};
  return facts.NotNow(kLicensesRule, LackedLicense{wanted.name, wanted.count, total, free},
                      held != nullptr ? FreedAt(*held, wanted.count - free) : kNoEnd);
}

Rejections CheckLicenses(const Facts& facts) {
  if (facts.request.licenses.empty() || facts.context.data.licenses() == nullptr) return {};
  Rejections worst;
  for (const CountedItem& wanted : facts.request.licenses) {
    Rejections one = CheckLicense(facts, *facts.context.data.licenses(), wanted);
    if (!one.empty() && (worst.empty() || one[0].permanent)) worst = std::move(one);
  }
  return worst;
}

std::string DescribeLicense(const Rejection& rejection, const Listener&) {
  const auto& [name, needed, total, free] = *rejection.As<LackedLicense>();
  if (total == 0) return fmt::format("This cluster has no licence {}.", Quoted(name));
  return rejection.permanent
             ? fmt::format("This cluster has {} of the licence {}, and the job needs {}.", total,
                           Printable(name), needed)
             : fmt::format("Of the licence {}, {} of {} are free, and the job needs {}.",
                           Printable(name), free, total, needed);
}

}  // namespace

const Rule kLicensesRule{.name = "Licenses",
                         .subject = Subject::kTime,
                         .before_search = CheckLicenses,
                         .describe = DescribeLicense};

}  // namespace slurmlens::fit
