#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace slurmlens::fit {

// A position in Inventory::nodes.
using NodeId = uint32_t;

// Some of a cluster's nodes. Two sets that meet must be of one size.
class NodeSet {
 public:
  NodeSet() = default;
  explicit NodeSet(size_t size) : words_((size + 63) / 64) {}

  void Add(NodeId node) { words_[node / 64] |= uint64_t{1} << (node % 64); }
  void Remove(NodeId node) { words_[node / 64] &= ~(uint64_t{1} << (node % 64)); }
  bool Has(NodeId node) const { return (words_[node / 64] >> (node % 64) & 1) != 0; }

  NodeSet& operator&=(const NodeSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }
  NodeSet& operator|=(const NodeSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  NodeSet& operator-=(const NodeSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }
  friend NodeSet operator&(NodeSet a, const NodeSet& b) { return std::move(a &= b); }
  friend NodeSet operator|(NodeSet a, const NodeSet& b) { return std::move(a |= b); }
  friend NodeSet operator-(NodeSet a, const NodeSet& b) { return std::move(a -= b); }

  bool empty() const {
    return std::ranges::all_of(words_, [](uint64_t word) { return word == 0; });
  }
  size_t size() const {
    size_t count = 0;
    for (const uint64_t word : words_) count += word == 0 ? 0 : std::popcount(word);
    return count;
  }
  size_t CountAlsoIn(const NodeSet& other) const {
    size_t count = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      if (const uint64_t word = words_[i] & other.words_[i]) count += std::popcount(word);
    }
    return count;
  }
  std::optional<NodeId> first() const {
    std::optional<NodeId> found;
    While([&](NodeId node) { return !(found = node); });
    return found;
  }
  bool operator==(const NodeSet&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const NodeSet& set) {
    return H::combine(std::move(state), set.words_);
  }
  bool HasAtLeast(size_t count) const {
    While([&](NodeId) { return count > 0 && --count > 0; });
    return count == 0;
  }
  bool Includes(const NodeSet& other) const {
    uint64_t missing = 0;
    for (size_t i = 0; i < words_.size(); ++i) missing |= other.words_[i] & ~words_[i];
    return missing == 0;
  }
  bool Overlaps(const NodeSet& other) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      if ((words_[i] & other.words_[i]) != 0) return true;
    }
    return false;
  }

  // Visits the nodes in ascending order, for as long as `visit` returns true.
  template <typename Visit>
  void While(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t word = words_[i]; word != 0; word &= word - 1) {
        if (!visit(static_cast<NodeId>(i * 64 + std::countr_zero(word)))) return;
      }
    }
  }
  template <typename Visit>
  void ForEach(Visit visit) const {
    While([&](NodeId node) {
      visit(node);
      return true;
    });
  }
  // Visits those that `other` has too. `visit` may remove its node from either.
  template <typename Visit>
  void ForEachAlsoIn(const NodeSet& other, Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t word = words_[i] & other.words_[i]; word != 0; word &= word - 1)
        visit(static_cast<NodeId>(i * 64 + std::countr_zero(word)));
    }
  }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace slurmlens::fit
