#pragma once

#include <string_view>
#include <type_traits>

#include <absl/container/flat_hash_set.h>

#include "base/storage/compact_arena.h"

namespace slurmlens {

// Copies each distinct text or value into an arena once. Its handles outlive it. Not thread-safe.
class Interner {
 public:
  explicit Interner(CompactArena& arena) : arena_(arena) {}

  CompactText Intern(std::string_view text) { return CompactText(InternBytes(text)); }

  // Values are compared by their bytes, so handles in them should be interned too.
  template <typename T>
  CompactPtr<T> InternValue(const T& value) {
    static_assert(std::has_unique_object_representations_v<T>, "T must have no padding");
    static_assert(alignof(T) <= kAlignment);
    return CompactPtr<T>(InternBytes({reinterpret_cast<const char*>(&value), sizeof(T)}));
  }

  // Frees the memory that it takes to find what was copied.
  void Clear() { known_ = Set(); }

 private:
  static constexpr size_t kAlignment = 4;

  struct Hash {
    using is_transparent = void;
    size_t operator()(std::string_view bytes) const {
      return absl::Hash<absl::string_view>()({bytes.data(), bytes.size()});
    }
    size_t operator()(CompactBytes bytes) const { return (*this)(bytes.get()); }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(CompactBytes a, std::string_view b) const { return a.get() == b; }
    bool operator()(CompactBytes a, CompactBytes b) const { return a.get() == b.get(); }
  };
  using Set = absl::flat_hash_set<CompactBytes, Hash, Equal>;

  CompactBytes InternBytes(std::string_view bytes) {
    if (bytes.empty()) return {};
    if (const auto known = known_.find(bytes); known != known_.end()) return *known;
    return *known_.insert(arena_.blocks_.Copy(bytes, kAlignment)).first;
  }

  CompactArena& arena_;
  Set known_;
};

}  // namespace slurmlens
