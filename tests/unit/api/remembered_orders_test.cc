#include "call/remembered_orders.h"

#include <gmock/gmock.h>

namespace slurmlens::api {
namespace {

TEST(RememberedOrders, AClientThatFillsTheRoomLosesOnlyItsOwn) {
  RememberedOrders orders(kMiB);
  const uint64_t modest = orders.Remember(1, {3, 1, 2});
  std::vector<uint64_t> greedy;
  for (uint32_t i = 0; i < 10; ++i)
    greedy.push_back(orders.Remember(2, RememberedOrders::Order(50000, i)));
  EXPECT_THAT(*orders.Recall(1, modest), testing::ElementsAre(3, 1, 2));
  EXPECT_EQ(orders.Recall(2, greedy.front()), nullptr);
  EXPECT_NE(orders.Recall(2, greedy.back()), nullptr);
}

TEST(RememberedOrders, AnOrderLastsWhileAnyOfItsClientsIsWithinItsShare) {
  RememberedOrders orders(kMiB);
  const uint64_t shared = orders.Remember(2, {3, 1, 2});
  orders.Recall(1, shared);
  for (uint64_t i = 0; i < 1000; ++i) orders.Remember(2, {i});
  EXPECT_NE(orders.Recall(1, shared), nullptr);
}

}  // namespace
}  // namespace slurmlens::api
