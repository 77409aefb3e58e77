#pragma once

#include <gmock/gmock.h>

#include "api/methods/answers.h"
#include "support/fake_cluster.h"

namespace slurmlens::api {

inline const Caller kAnonymous;
inline const Caller kAna{.uid = 6001};
inline const Caller kAdmin{.admin = true};

// Calls methods on fixtures/25.11, as `caller`.
class ApiTest : public testing::Test, public test::FakeCluster {
 protected:
  explicit ApiTest(usage::CountingRules rules = {}) : FakeCluster(std::move(rules)) {}

  // Runs it once, at the fake clock's time.
  template <typename Result, typename Request>
  auto Try(Result (*method)(const Context&, const Request&), const Request& request = {}) {
    call_state.now = clock.now;
    const auto data = store.Current();
    return method({data,
                   caller,
                   VisibilityOf(data->snapshot, policy, caller.admin),
                   Transport::kHttp,
                   {orders, lookups, groups},
                   call_state,
                   inputs},
                  request);
  }

  // The reply. Anything else throws, and so fails the test.
  template <typename Result, typename Request>
  auto Call(Result (*method)(const Context&, const Request&), const Request& request = {}) {
    const auto result = Try(method, request);
    if (!result.ok()) throw std::runtime_error(Outcome<>(result.status()).error().ToString());
    return *result;
  }

  // Such as "NOT_FOUND: why", or "OK".
  template <typename Result, typename Request>
  std::string Error(Result (*method)(const Context&, const Request&), const Request& request = {}) {
    const Outcome<> status = Try(method, request).status();
    return status.pending() ? "not yet" : status.error().ToString();
  }

  static v1::GetJobRequest JobWithId(const std::string& id) {
    v1::GetJobRequest request;
    request.set_id(id);
    return request;
  }

  static std::vector<std::string> WarningCodes(const auto& reply) {
    std::vector<std::string> codes;
    for (const v1::Warning& warning : reply.snapshot().warnings()) codes.push_back(warning.code());
    return codes;
  }

  Caller caller = kAnonymous;
  usage::PrivacyPolicy policy;
  RememberedOrders orders;
  test::FakeJobLookups lookups{slurm};
  test::FakeGroups groups;
  CallState call_state{.began = clock.now.tick};
  CallInputs inputs;
};

}  // namespace slurmlens::api
