#include "usage/access/access.h"

#include <gtest/gtest.h>

#include "slurm/commands/sacctmgr.h"
#include "support/builders.h"
#include "usage/access/submit_ways.h"

namespace slurmlens::usage {
namespace {

constexpr std::string_view kAccountTree =
    "Account|User|Partition|QOS|Def QOS|ParentName|Cluster\n"
    "root|||normal|||lab\n"
    "nlp|||normal||root|lab\n"
    "vision|||normal||root|lab\n"
    "video|||normal||vision|lab\n";

struct AccessCase {
  std::string rules;
  std::string rows = "vision|ana||normal|||lab\n";
  std::string release = "25.11.0";
  std::string enforce = "associations,qos";
  std::string default_account;
  std::optional<std::vector<std::string>> groups = {{"ana", "staff"}};
  std::string state = "UP";
  bool has_nodes = true;
  bool readable = true;
};

// "refused", or the account and QOS, each after its flag if it must be named.
std::string Verdict(const AccessCase& test) {
  const ControllerConfig config =
      test::Must(slurm::ParseConfig(fmt::format(
                     "ClusterName = lab\nPrivateData = none\nSLURM_VERSION = {}\n"
                     "AccountingStorageType = slurmdbd\nAccountingStorageEnforce = {}\n",
                     test.release, test.enforce)))
          .value;
  const auto table = test::Must(slurm::ParseAssociations(std::string(kAccountTree) + test.rows));
  PartitionUsage usage;
  usage.partition =
      test::WholePart(slurm::ParsePartitions(fmt::format("PartitionName=main\n   {} State={}\n\n",
                                                         test.rules, test.state)))
          ->at(0);
  usage.nodes.resize(test.has_nodes ? 1 : 0);
  const Submitter submitter{"ana", &config, test.readable ? &table : nullptr, test.default_account,
                            test.groups};
  SubmitWays ways(submitter);
  if (!ways.Admits(usage)) return "refused";
  const SubmitOptions* options = ways.In(usage.partition)[0];
  return fmt::format("{}{}/{}{}", options->name_account ? "-A " : "", options->account,
                     options->name_qos ? "-q " : "", options->qos);
}

TEST(Access, AccountsAreAllowedOrDenied) {
  EXPECT_EQ(Verdict({"AllowAccounts=nlp,Vision"}), "vision/normal");
  EXPECT_EQ(Verdict({"AllowAccounts=nlp"}), "refused");
  EXPECT_EQ(Verdict({"DenyAccounts=vision"}), "refused");
  EXPECT_EQ(Verdict({"DenyAccounts=nlp"}), "vision/normal");
}

TEST(Access, AllowOverridesDeny) {
  EXPECT_EQ(Verdict({"AllowAccounts=vision DenyAccounts=vision"}), "vision/normal");
  EXPECT_EQ(Verdict({"AllowQos=normal DenyQos=normal"}), "vision/normal");
}

TEST(Access, ListsIncludeSubAccountsFrom2302) {
  const std::string rows = "video|ana||normal|||lab\n";
  EXPECT_EQ(Verdict({"AllowAccounts=vision", rows, "23.02.0"}), "video/normal");
  EXPECT_EQ(Verdict({"DenyAccounts=vision", rows, "23.02.0"}), "refused");
  EXPECT_EQ(Verdict({"AllowAccounts=vision", rows, "22.05.8"}), "refused");
  EXPECT_EQ(Verdict({"DenyAccounts=vision", rows, "22.05.8"}), "video/normal");
  EXPECT_EQ(Verdict({"AllowAccounts=video"}), "refused");
}

TEST(Access, ALoopOfParentsEnds) {
  EXPECT_EQ(Verdict({"AllowAccounts=nlp", "a|||||b|lab\nb|||||a|lab\na|ana||normal|||lab\n"}),
            "refused");
}

TEST(Access, AccountListsNeedEnforcementFrom2302) {
  EXPECT_EQ(Verdict({.rules = "AllowAccounts=nlp", .release = "23.02.0", .enforce = "none"}),
            "vision/normal");
  EXPECT_EQ(Verdict({.rules = "AllowAccounts=nlp", .release = "22.05.8", .enforce = "none"}),
            "refused");
}

TEST(Access, AnAssociationIsNeededOnlyWhereEnforced) {
  EXPECT_EQ(Verdict({.rows = ""}), "refused");
  EXPECT_EQ(Verdict({.rows = "", .enforce = "none"}), "/");
  EXPECT_EQ(Verdict({.rows = "vision|ana||normal|||elsewhere\n"}), "refused");
}

TEST(Access, OneAssociationMustPassBothRules) {
  const std::string rows = "vision|ana||normal|||lab\nnlp|ana||short|||lab\n";
  EXPECT_EQ(Verdict({"AllowAccounts=vision AllowQos=short", rows}), "refused");
  EXPECT_EQ(Verdict({"AllowAccounts=nlp AllowQos=short", rows}), "-A nlp/short");
}

TEST(Access, AQosIsNamedWhereTheDefaultIsBarred) {
  const std::string rows = "vision|ana||long,normal,short|normal||lab\n";
  EXPECT_EQ(Verdict({"", rows}), "vision/normal");
  EXPECT_EQ(Verdict({"AllowQos=short", rows}), "vision/-q short");
  EXPECT_EQ(Verdict({"DenyQos=normal,long", rows}), "vision/-q short");
  EXPECT_EQ(Verdict({"DenyQos=normal"}), "refused");
  EXPECT_EQ(Verdict({"", "vision|ana||long,short|||lab\n"}), "vision/-q long");
}

TEST(Access, TheDefaultAccountIsPreferredAndNotNamed) {
  const std::string rows = "nlp|ana||normal|||lab\nvision|ana||normal|||lab\n";
  EXPECT_EQ(Verdict({.rows = rows, .default_account = "vision"}), "vision/normal");
  EXPECT_EQ(Verdict({.rules = "DenyAccounts=vision", .rows = rows, .default_account = "vision"}),
            "-A nlp/normal");
  EXPECT_EQ(Verdict({.rows = rows}), "-A nlp/normal");
}

TEST(Access, AnAssociationWithAPartitionHoldsOnlyThereAndComesFirst) {
  EXPECT_EQ(Verdict({.rows = "vision|ana|main|normal|||lab\n"}), "vision/normal");
  EXPECT_EQ(Verdict({.rows = "vision|ana|other|normal|||lab\n"}), "refused");
  EXPECT_EQ(Verdict({"AllowQos=normal", "vision|ana||normal|||lab\nvision|ana|main|short|||lab\n"}),
            "refused");
}

TEST(Access, AnyGroupWillDo) {
  EXPECT_EQ(Verdict({"AllowGroups=ana"}), "vision/normal");
  EXPECT_EQ(Verdict({"AllowGroups=wheel,staff"}), "vision/normal");
  EXPECT_EQ(Verdict({"AllowGroups=wheel"}), "refused");
}

TEST(Access, SpecialPartitionsAreNotOffered) {
  EXPECT_EQ(Verdict({"RootOnly=YES"}), "refused");
  EXPECT_EQ(Verdict({"ReqResv=YES"}), "refused");
  EXPECT_EQ(Verdict({.state = "DRAIN"}), "refused");
  EXPECT_EQ(Verdict({.state = "INACTIVE"}), "refused");
  EXPECT_EQ(Verdict({.has_nodes = false}), "refused");
  EXPECT_EQ(Verdict({.state = "DOWN"}), "vision/normal");  // It queues jobs.
}

TEST(Access, WhatIsUnknownBarsNothingAndTheRestStillCounts) {
  EXPECT_EQ(Verdict({.rules = "AllowGroups=wheel", .groups = std::nullopt}), "vision/normal");
  EXPECT_EQ(Verdict({.rules = "AllowAccounts=nlp", .readable = false}), "/");
  EXPECT_EQ(Verdict({.rules = "AllowGroups=wheel", .readable = false}), "refused");
}

TEST(Access, DamagedAssociationsAreNotTakenForNone) {
  EXPECT_EQ(test::ErrorOf(slurm::ParseAssociations("")), "there is no output");
  EXPECT_EQ(test::ErrorOf(slurm::ParseAssociations("error\n")), "the output has no header");
  const std::string tree(kAccountTree);
  EXPECT_FALSE(slurm::ParseAssociations(tree + "nlp|an").ok());
  EXPECT_EQ(test::Must(slurm::ParseAssociations(tree + "nlp|ana\n")).skipped.count, 1);
}

}  // namespace
}  // namespace slurmlens::usage
