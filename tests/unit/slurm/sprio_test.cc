#include "slurm/commands/sprio.h"

#include <gtest/gtest.h>

namespace slurmlens::slurm {
namespace {

constexpr const char* kSprioTitles =
    "JOBID|PARTITION|PRIORITY|AGE|ASSOC|FAIRSHARE|JOBSIZE|PARTITION|QOS|TRES|SITE|NICE\n";

TEST(Sprio, SumsTheTresAndFindsAJobsPartitions) {
  const PriorityTable table = *ParseSprio(std::string(kSprioTitles) +
                                          "9|a|50|1|2|3|4|5|6|cpu=7,gres/gpu:a100=1|-9|-30\n"
                                          "3|a|7|0|0|7|0|0|0||0|0\n"
                                          "9|b|60|1|2|3|4|15|6|cpu=8|-9|-30\n");
  ASSERT_EQ(table.Of(9).size(), 2);
  EXPECT_EQ(table.Of(9)[0].points, (std::array<int64_t, 9>{1, 2, 3, 4, 5, 6, 8, -9, -30}));
  EXPECT_EQ(table.Of(9)[1].partition, "b");
  EXPECT_EQ(table.Of(3)[0][PriorityFactor::kTres], 0);
  EXPECT_TRUE(table.Of(4).empty());
}

TEST(Sprio, NoOutputIsAnEmptyQueueButOtherTextIsAnError) {
  EXPECT_TRUE(ParseSprio(kSprioTitles)->rows.empty());
  EXPECT_TRUE(ParseSprio("")->rows.empty());
  EXPECT_FALSE(ParseSprio("sprio: command moved\n").ok());
  EXPECT_FALSE(ParseSprio(std::string(kSprioTitles) + "3|a|7|0|0|7").ok());
}

}  // namespace
}  // namespace slurmlens::slurm
