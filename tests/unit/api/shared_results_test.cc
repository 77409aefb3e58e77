#include "call/shared_results.h"

#include "api_test.h"

namespace slurmlens::api {
namespace {

using SharedResultsTest = ApiTest;

// How often a value is made, when each of these keys is asked for in turn.
absl::StatusOr<int> CountMakings(const Context& context, const std::vector<int>& keys) {
  const SharedResults<int, int> results;
  int makings = 0;
  for (const int key : keys)
    results.FindOrMake(context, key, /*max_keys=*/2, [&](const Context&) { return ++makings; });
  return makings;
}

TEST_F(SharedResultsTest, ANewKeyIsKeptAlsoAtTheLimitAndTheOthersGo) {
  EXPECT_EQ(Call(CountMakings, {1, 2, 1, 2}), 2);
  EXPECT_EQ(Call(CountMakings, {1, 2, 3, 3, 3}), 3);
  EXPECT_EQ(Call(CountMakings, {1, 2, 3, 1}), 4);
}

}  // namespace
}  // namespace slurmlens::api
