#include <gmock/gmock.h>

#include "served_cluster.h"

namespace slurmlens::serve {
namespace {

using test::Must;
using testing::HasSubstr;
using testing::Not;

const Credentials kRoot{.uid = 0};
const Credentials kAna{.uid = 6001};
const Credentials kBen{.uid = 6002};

class Serving : public testing::Test, public ServedCluster {};

TEST_F(Serving, AnUnfilteredReplyIsMadeOncePerSnapshot) {
  RefreshAll();
  const BodyPtr first = Must(Ask("ListUsers"));
  EXPECT_EQ(Must(Ask("ListUsers", {}, kAna)), first);
  EXPECT_NE(Must(Ask("ListUsers", {{"partition", "research"}})), first);
  Refresh(SourceId::kJobs);
  EXPECT_NE(Must(Ask("ListUsers")), first);
}

TEST_F(Serving, NoCallerGetsAReplyThatWasMadeForAnother) {
  slurm.SetPrivateData("jobs");
  RefreshAll();
  EXPECT_THAT(TextOf(Ask("ListUsers", {}, kRoot)), HasSubstr("\"cai\""));
  EXPECT_THAT(TextOf(Ask("ListUsers", {}, kAna)), Not(HasSubstr("\"cai\"")));
  EXPECT_THAT(TextOf(Ask("ListUsers", {}, kBen)), Not(HasSubstr("\"ana\"")));
  EXPECT_TRUE(absl::IsUnauthenticated(Ask("ListUsers").status()));
  EXPECT_THAT(TextOf(Ask("metrics", {}, kRoot)), HasSubstr("user=\"cai\""));
  EXPECT_THAT(TextOf(Ask("metrics")), Not(HasSubstr("user=")));
}

TEST_F(Serving, UsersWhoOwnNoneOfTheJobsInAReplyShareIt) {
  slurm.SetPrivateData("jobs");
  RefreshAll();
  const BodyPtr of_stranger = Must(Ask("ListNodes", {}, {.uid = 7777}));
  EXPECT_EQ(Must(Ask("ListNodes", {}, {.uid = 7778})), of_stranger);
  const BodyPtr of_ana = Must(Ask("ListNodes", {}, kAna));
  EXPECT_NE(of_ana, of_stranger);
  EXPECT_EQ(Must(Ask("ListNodes", {}, kAna)), of_ana);
}

TEST_F(Serving, AReplyIsMadeAnewWhenTheUsersGroupsChange) {
  RefreshAll();
  const wire::Parameters ana = {{"user", "ana"}};
  const BodyPtr first = Must(Ask("ListPartitions", ana));
  EXPECT_EQ(Must(Ask("ListPartitions", ana)), first);
  groups.other_group = "lab-vision";
  EXPECT_NE(TextOf(Ask("ListPartitions", ana)), TextOf(first));
}

TEST_F(Serving, ACachedFirstPageHasATokenThatWorks) {
  RefreshAll();
  const auto second_page = [&](const BodyPtr& first, const Credentials& caller) {
    const std::string text = TextOf(first);
    const std::string token(Cut(text.substr(text.find("next_page_token") + 18), '"').first);
    return Ask("ListNodes", {{"order", "-name"}, {"page_size", "1"}, {"page_token", token}}, caller)
        .status();
  };
  const auto first_page = [&](const Credentials& caller) {
    return Must(Ask("ListNodes", {{"order", "-name"}, {"page_size", "1"}}, caller));
  };
  const Credentials greedy{.client = 1};
  const Credentials modest{.client = 2};
  const std::vector<usage::NodeUsage>& nodes = store.Current()->cluster->nodes();
  const auto fill_the_store = [&] {
    for (int i = 0; i < 1100; ++i) {
      std::vector<std::string> names = {nodes[11].node->name, nodes[12].node->name};
      for (int bit = 0; bit < 11; ++bit) {
        if ((i >> bit & 1) != 0) names.push_back(nodes[bit].node->name);
      }
      Must(Ask("ListNodes", {{"order", "name"}, {"page_size", "1"}, {"names", Join(names, ",")}},
               greedy));
    }
  };
  const BodyPtr forgotten = first_page(greedy);
  fill_the_store();
  ASSERT_TRUE(absl::IsAborted(second_page(forgotten, greedy)));
  EXPECT_TRUE(second_page(first_page(greedy), greedy).ok());
  const BodyPtr cached = first_page(modest);
  fill_the_store();
  EXPECT_TRUE(second_page(cached, modest).ok());
}

TEST_F(Serving, AnAdminsReplyIsNotSharedWhileSlurmdbdsRulesAreUnknown) {
  slurm.Fail("sacctmgr-config.txt");
  RefreshAll();
  EXPECT_THAT(TextOf(Ask("ListNodes", {}, kRoot)), HasSubstr("\"job_ids\":[\""));
  EXPECT_THAT(TextOf(Ask("ListNodes")), Not(HasSubstr("\"job_ids\":[\"")));
}

TEST_F(Serving, AnExceptionFailsOneCallAndItsTextStaysInTheLog) {
  RefreshAll();
  groups.throws = true;
  EXPECT_EQ(TextOf(Ask("ListNodes", {{"user", "ana"}})),
            "INTERNAL: an internal error; see the daemon's log");
  groups.throws = false;
  EXPECT_TRUE(Ask("ListNodes", {{"user", "ana"}}).ok());
}

TEST_F(Serving, AWaitingCallIsAnsweredAfterItsLookup) {
  RefreshAll();
  lookups.slow = true;
  const auto call = Begin("GetJob", {{"id", "999"}});
  lookups.slow = false;
  dispatcher.Wake();
  EXPECT_TRUE(absl::IsNotFound(call->Get().status()));
}

TEST_F(Serving, AWaitEndsWhenItsCallerGoesOrTheDaemonStops) {
  RefreshAll();
  lookups.slow = true;
  const auto left = Begin("WaitJob", {{"id", "7"}});
  const auto open = Begin("WaitJob", {{"id", "7"}});
  left->gone = true;
  EXPECT_TRUE(absl::IsCancelled(left->Get().status()));
  dispatcher.Stop();
  EXPECT_EQ(TextOf(open->Get()), "UNAVAILABLE: the daemon is stopping");
  EXPECT_FALSE(dispatcher.Readiness({}).ok());
}

TEST(Workers, OneClientCannotHaveEveryThread) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future().share();
  std::atomic<int> begun = 0;
  std::promise<int> seen;
  Workers workers(2);
  for (int i = 0; i < 3; ++i) {
    workers.Add('a', [&] {
      ++begun;
      released.wait();
    });
  }
  workers.Add('b', [&] { seen.set_value(begun); });
  EXPECT_LE(seen.get_future().get(), 1);
  release.set_value();
}

TEST(Workers, AClientThatHasHadNoTimeGoesBeforeOneWithABacklog) {
  std::promise<void> entered;
  std::promise<void> release;
  std::promise<void> done;
  std::string order;
  Workers workers(1);
  workers.Add('a', [&] {
    entered.set_value();
    release.get_future().wait();
  });
  entered.get_future().wait();
  for (const char client : {'a', 'a', 'b'}) {
    workers.Add(client, [&, client] {
      order += client;
      if (order.size() == 3) done.set_value();
    });
  }
  release.set_value();
  done.get_future().wait();
  EXPECT_EQ(order, "baa");
}

}  // namespace
}  // namespace slurmlens::serve
