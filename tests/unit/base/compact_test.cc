#include <span>
#include <string>

#include <absl/base/config.h>
#include <gmock/gmock.h>

#include "base/storage/compact_arena.h"
#include "base/storage/compact_optional.h"
#include "base/storage/interner.h"

namespace slurmlens {
namespace {

using testing::ElementsAre;

static_assert(sizeof(CompactText) == 4 && sizeof(CompactList<uint64_t>) == 4);
static_assert(sizeof(CompactOptional<uint32_t>) == 5);
static_assert(sizeof(CompactOptional<uint32_t, true>) == 4);

struct SharedPart {
  CompactText name;
  uint32_t count = 7;
};

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
TEST(CompactArenaDeathTest, AsanSeesAHandleThatOutlivesItsArena) {
  const CompactText dangling = CompactArena().Copy("old");
  CompactArena later;
  later.Copy("new");
  EXPECT_DEATH(std::ignore = dangling.size(), "heap-use-after-free");
}
#endif

TEST(CompactOptional, HoldsTheSmallestAndLargestValues) {
  for (const uint64_t value : {uint64_t{0}, uint64_t{1}, UINT64_MAX}) {
    CompactOptional<uint64_t> number = value;
    EXPECT_EQ(number.get(), value);
    number.reset();
    EXPECT_EQ(number.get(), std::nullopt);
    EXPECT_EQ(number.value_or(3), 3U);
  }
}

TEST(CompactOptional, ZeroCanStandForNoValue) {
  using Time = CompactOptional<uint32_t, true>;
  EXPECT_EQ(Time(0).get(), std::nullopt);
  EXPECT_EQ(Time(UINT32_MAX).get(), UINT32_MAX);
}

TEST(CompactOptional, ComparesAsAnOptionalDoes) {
  const std::optional<uint32_t> values[] = {std::nullopt, 0, 1, 256, UINT32_MAX};
  for (const std::optional<uint32_t> a : values) {
    const CompactOptional<uint32_t> compact = a;
    EXPECT_EQ(compact == std::nullopt, !a);
    EXPECT_EQ(compact == 0U, a == 0U);
    EXPECT_EQ(compact <= uint64_t{1}, a <= uint64_t{1});
    for (const std::optional<uint32_t> b : values) {
      EXPECT_EQ(compact == CompactOptional<uint32_t>(b), a == b);
      EXPECT_EQ(compact < CompactOptional<uint32_t>(b), a < b);
      EXPECT_EQ(compact == b, a == b);
      EXPECT_EQ(b != compact, b != a);
      EXPECT_EQ(b < compact, b < a);
    }
  }
}

TEST(CompactArena, DefaultHandlesAreEmpty) {
  EXPECT_EQ(CompactText().view(), "");
  EXPECT_THAT(std::span<const int>(CompactList<int>()), testing::SizeIs(0));
  EXPECT_EQ(CompactPtr<SharedPart>()->count, 7U);
  EXPECT_TRUE(CompactArena().Copy("").empty());
}

TEST(CompactArena, TextOfAnyLengthSurvivesLaterCopiesAndAMove) {
  CompactArena arena;
  std::vector<std::pair<std::string, CompactText>> copies;
  const auto add = [&](size_t size) {
    const std::string text(size, static_cast<char>(copies.size()));
    copies.emplace_back(text, arena.Copy(text));
  };
  for (size_t i = 0; i < 30'000; ++i) add(i % 9);
  // Around the size of a block, and far above it.
  for (size_t size = 65'520; size < 65'545; ++size) {
    add(size);
    add(1);
  }
  add(5 << 20);
  add(1);
  const CompactArena moved = std::move(arena);
  for (const auto& [text, copy] : copies) ASSERT_TRUE(copy == text) << text.size();
}

TEST(CompactArena, ListsAreAligned) {
  CompactArena arena;
  for (size_t size = 1; size < 200; ++size) {
    arena.Copy(std::string(size, 'x'));
    const CompactList<uint64_t> list = arena.Copy(std::vector<uint64_t>{size, UINT64_MAX});
    EXPECT_EQ(reinterpret_cast<uintptr_t>(list.data()) % alignof(uint64_t), 0U);
    EXPECT_THAT(std::vector(list.begin(), list.end()), ElementsAre(size, UINT64_MAX));
  }
}

TEST(CompactArena, AnEditLeavesOthersTheOldValue) {
  CompactArena arena;
  const CompactPtr<SharedPart> first = arena.CopyValue(SharedPart{arena.Copy("a"), 1});
  CompactPtr<SharedPart> second = first;
  arena.Edit(second).count = 2;
  EXPECT_EQ(fmt::format("{}{} {}{}", first->name, first->count, second->name, second->count),
            "a1 a2");
}

TEST(CompactArena, BlocksAreNumberedAnewOnceFreed) {
  CompactArena lasting;
  const CompactText text = lasting.Copy("kept");
  // More than the directory has places.
  for (int i = 0; i < 300'000; ++i) CompactArena().Copy("x");
  EXPECT_EQ(text.view(), "kept");
}

TEST(CompactText, ComparesByContent) {
  CompactArena arena;
  EXPECT_TRUE(arena.Copy("a") == arena.Copy("a"));
  EXPECT_TRUE(arena.Copy("b") > arena.Copy("a"));
  EXPECT_TRUE(std::string("a") < arena.Copy("b") && arena.Copy("b") != "a");
}

TEST(Interner, StoresEqualTextsAndValuesOnce) {
  CompactArena arena;
  Interner interner(arena);
  const CompactText ana = interner.Intern("ana");
  const CompactPtr<SharedPart> part = interner.InternValue(SharedPart{ana, 1});
  for (int i = 0; i < 1000; ++i) interner.Intern(std::to_string(i));
  const size_t bytes = arena.bytes();
  EXPECT_EQ(interner.Intern("ana").begin() - ana.begin(), 0);
  EXPECT_EQ(&*interner.InternValue(SharedPart{ana, 1}), &*part);
  EXPECT_EQ(arena.bytes(), bytes);
  EXPECT_EQ(interner.InternValue(SharedPart{ana, 2})->count, 2U);
  interner.Clear();
  EXPECT_EQ(part->name.view(), "ana");
}

}  // namespace
}  // namespace slurmlens
