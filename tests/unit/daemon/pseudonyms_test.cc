#include "capture/pseudonyms.h"

#include <gtest/gtest.h>

#include "usage/counting/node_outage.h"

namespace slurmlens::capture {
namespace {

Pseudonyms PseudonymsOf(std::initializer_list<std::pair<TextKind, std::string_view>> texts) {
  Pseudonyms pseudonyms;
  for (const auto& [kind, text] : texts) pseudonyms.Collect(kind, text);
  pseudonyms.Assign();
  return pseudonyms;
}

TEST(Pseudonyms, KeepTheOrderTheCaseAndWhatSlurmGivesAMeaning) {
  const Pseudonyms names = PseudonymsOf({{TextKind::kUser, "zoe"},
                                         {TextKind::kUser, "Ana"},
                                         {TextKind::kUser, "ana"},
                                         {TextKind::kUser, "root"},
                                         {TextKind::kUser, "6009"},
                                         {TextKind::kId, "6009"}});
  EXPECT_EQ(names.Replace(TextKind::kUser, "ana"), "user1");
  EXPECT_EQ(names.Replace(TextKind::kUser, "Ana"), "USER1");
  EXPECT_EQ(names.Replace(TextKind::kUser, "zoe"), "user2");
  EXPECT_EQ(names.Replace(TextKind::kUser, "root"), "root");
  EXPECT_EQ(names.Replace(TextKind::kUser, "6009"), "100001");
  EXPECT_EQ(names.Replace(TextKind::kId, "6009"), "100001");
}

TEST(Pseudonyms, ASentenceLosesWholeNamesTheLongestFirst) {
  const Pseudonyms names = PseudonymsOf({{TextKind::kAccount, "bio"},
                                         {TextKind::kAccount, "bio-lab"},
                                         {TextKind::kGroup, "domain users"},
                                         {TextKind::kId, "6001"}});
  EXPECT_EQ(names.Replace(TextKind::kSentence,
                          "uid_6001 (biology allows bio-lab,domain users not_bio) n6001"),
            "uid_100001 (biology allows account2,group1 not_account1) n6001");
}

TEST(Pseudonyms, ANodesReasonKeepsItsClass) {
  for (const std::string_view outage_class : usage::kOutageClasses) {
    const std::string reason = std::string(usage::WordOfOutageClass(outage_class)) + ", ask Ana";
    const std::string replaced =
        PseudonymsOf({{TextKind::kNodeReason, reason}}).Replace(TextKind::kNodeReason, reason);
    EXPECT_EQ(usage::OutageClassOf(replaced), outage_class);
    EXPECT_EQ(replaced.find("Ana"), replaced.npos);
  }
}

TEST(Pseudonyms, ReplicasOfOneRoleStaySo) {
  const Pseudonyms names = PseudonymsOf({{TextKind::kJobName, "worker-0"},
                                         {TextKind::kJobName, "worker-11"},
                                         {TextKind::kJobName, "2024"}});
  EXPECT_EQ(names.Replace(TextKind::kJobName, "worker-0"), "job2-0");
  EXPECT_EQ(names.Replace(TextKind::kJobName, "worker-11"), "job2-11");
  EXPECT_EQ(names.Replace(TextKind::kJobName, "2024"), "job1");
}

}  // namespace
}  // namespace slurmlens::capture
