// Changing random bytes mostly breaks a table's shape, and then the parser stops at its first
// check. So most changes here keep the shape, and replace one field or repeat one record.
#include <fstream>
#include <random>

#include "base/text.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace slurmlens::fuzz {
namespace {

// From the coarsest to the finest.
constexpr std::string_view kFieldEnds[] = {"\x1f\x1e\n|\"",
                                           "\x1f\x1e\n|\" =", "\x1f\x1e\n|\" =,:()"};

const std::vector<std::string>& Words() {
  static const std::vector<std::string> kWords = [] {
    std::vector<std::string> words;
    std::ifstream file(FUZZ_WORDS);
    for (std::string line; std::getline(file, line);) words.push_back(line);
    return words;
  }();
  return kWords;
}

// The start and size of the piece around `at`.
std::pair<size_t, size_t> PieceAround(std::string_view text, size_t at, std::string_view ends) {
  const size_t start = text.substr(0, at).find_last_of(ends) + 1;
  return {start, std::min(text.find_first_of(ends, at), text.size()) - start};
}

std::string WithBytesChanged(std::string_view text) {
  std::vector<uint8_t> bytes(text.begin(), text.end());
  bytes.resize(text.size() + 16);
  bytes.resize(LLVMFuzzerMutate(bytes.data(), text.size(), bytes.size()));
  return {bytes.begin(), bytes.end()};
}

void Mutate(std::string& text, std::minstd_rand& random) {
  const auto below = [&](size_t count) { return random() % count; };
  // The larger of two, because a header comes first.
  const size_t at = std::max(below(text.size()), below(text.size()));
  const size_t choice = below(10);
  const auto [start, size] =
      PieceAround(text, at, choice == 0 ? "\n" : kFieldEnds[below(std::size(kFieldEnds))]);
  if (choice == 0) {
    text.insert(start, text.substr(start, size) + "\n");
  } else if (choice < 5) {
    text.replace(start, size, Words().at(below(Words().size())));
  } else if (choice < 8) {
    text.replace(start, size, WithBytesChanged(text.substr(start, size)));
  } else {
    const auto [other, other_size] = PieceAround(text, below(text.size()), kFieldEnds[0]);
    text.replace(start, size, text.substr(other, other_size));
  }
}

}  // namespace
}  // namespace slurmlens::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);
  std::string text(data, data + size);
  slurmlens::fuzz::Mutate(text, random);
  text.resize(std::min(text.size(), max_size));
  std::ranges::copy(text, data);
  return text.size();
}
