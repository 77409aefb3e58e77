#include "base/outcome.h"

#include <gtest/gtest.h>

namespace slurmlens {
namespace {

static_assert(!std::is_convertible_v<Outcome<>, absl::Status>);
static_assert(!std::is_convertible_v<NotYet, absl::StatusOr<int>>);

Outcome<std::string> Spell(const Outcome<int>& given) {
  ASSIGN_OR_RETURN(const int number, given);
  return std::to_string(number);
}

TEST(Outcome, AValueAnErrorAndNotYetEachPassThroughAsThemselves) {
  EXPECT_EQ(*Spell(7), "7");
  const auto waiting = Spell(NotYet());
  EXPECT_TRUE(waiting.pending() && !waiting.ok() && !waiting.failed());
  const auto failed = Spell(absl::OutOfRangeError("too far"));
  EXPECT_TRUE(failed.failed() && !failed.pending());
  EXPECT_EQ(failed.error(), absl::OutOfRangeError("too far"));
}

}  // namespace
}  // namespace slurmlens
