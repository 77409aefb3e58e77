#include "quotas/quota.h"

#include <gmock/gmock.h>

#include "quotas/client_quotas.h"

namespace slurmlens::serve {
namespace {

TEST(Shares, AClientHasRoomUntilItsOwnLimitAndAgainWhenItGivesBack) {
  Share share;
  Share::Permit permit = share.Take(1, 9);
  EXPECT_EQ(share.RoomFor(1, {10, 1000}), Share::Room::kEnough);
  permit.Resize(10);
  EXPECT_EQ(share.RoomFor(1, {10, 1000}), Share::Room::kClientIsFull);
  EXPECT_EQ(share.RoomFor(2, {10, 1000}), Share::Room::kEnough);
  permit = {};
  EXPECT_EQ(share.total(), 0U);
}

TEST(Shares, TheLastEighthIsKeptForClientsThatHoldLittle) {
  const Share::Limits limits{SIZE_MAX, 1024};
  Share share;
  const Share::Permit much = share.Take(1, 894);
  Share::Permit little = share.Take(2, 2);
  EXPECT_EQ(share.RoomFor(1, limits), Share::Room::kRestIsKept);
  EXPECT_EQ(share.RoomFor(2, limits), Share::Room::kEnough);
  little.Resize(130);
  EXPECT_EQ(share.RoomFor(3, limits), Share::Room::kAllIsTaken);
}

TEST(UnreadReplies, CountOnceForEachClientAndUntilTheLastCopyIsSent) {
  ClientQuotas shares;
  const BodyPtr large = MakeBody(std::string(24 * kMiB, 'x'));
  const BodyPtr other = MakeBody(std::string(kMiB, 'x'));
  BodyPtr first = shares.AdmitReply(1, large).value();
  BodyPtr again = shares.AdmitReply(1, large).value();
  EXPECT_TRUE(shares.AdmitReply(2, other).ok());
  first = nullptr;
  EXPECT_EQ(
      shares.AdmitReply(1, other).status().message(),
      "too many replies are waiting to be read: the limit for one client is 24 MiB; try again");
  again = nullptr;
  EXPECT_TRUE(shares.AdmitReply(1, other).ok());
}

}  // namespace
}  // namespace slurmlens::serve
