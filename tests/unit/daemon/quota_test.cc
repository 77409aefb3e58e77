#include "quotas/quota.h"

#include <gmock/gmock.h>

#include "quotas/client_quotas.h"

namespace slurmlens::serve {
namespace {

TEST(Quotas, AClientHasRoomUntilItsOwnLimitAndAgainWhenItGivesBack) {
  Quota quota;
  Quota::Permit permit = quota.Take(1, 9);
  EXPECT_EQ(quota.Check(1, {10, 1000}), Quota::Verdict::kEnough);
  permit.Resize(10);
  EXPECT_EQ(quota.Check(1, {10, 1000}), Quota::Verdict::kClientIsFull);
  EXPECT_EQ(quota.Check(2, {10, 1000}), Quota::Verdict::kEnough);
  permit = {};
  EXPECT_EQ(quota.total(), 0U);
}

TEST(Quotas, TheLastEighthIsKeptForClientsThatHoldLittle) {
  const Quota::Limits limits{SIZE_MAX, 1024};
  Quota quota;
  const Quota::Permit much = quota.Take(1, 894);
  Quota::Permit little = quota.Take(2, 2);
  EXPECT_EQ(quota.Check(1, limits), Quota::Verdict::kRestIsKept);
  EXPECT_EQ(quota.Check(2, limits), Quota::Verdict::kEnough);
  little.Resize(130);
  EXPECT_EQ(quota.Check(3, limits), Quota::Verdict::kAllIsTaken);
}

TEST(UnreadReplies, CountOnceForEachClientAndUntilTheLastCopyIsSent) {
  ClientQuotas quotas;
  const BodyPtr large = MakeBody(std::string(24 * kMiB, 'x'));
  const BodyPtr other = MakeBody(std::string(kMiB, 'x'));
  BodyPtr first = quotas.AdmitReply(1, large).value();
  BodyPtr again = quotas.AdmitReply(1, large).value();
  EXPECT_TRUE(quotas.AdmitReply(2, other).ok());
  first = nullptr;
  EXPECT_EQ(
      quotas.AdmitReply(1, other).status().message(),
      "too many replies are waiting to be read: the limit for one client is 24 MiB; try again");
  again = nullptr;
  EXPECT_TRUE(quotas.AdmitReply(1, other).ok());
}

}  // namespace
}  // namespace slurmlens::serve
