#include "base/mentions.h"

#include <algorithm>

#include "base/text.h"
#include "base/units.h"

namespace slurmlens {
namespace {

constexpr uint8_t kFirstMark = 0xf8;  // Plus the kind.
constexpr char kEndMark = '\xff';

std::string Mark(Mention::Kind kind, std::string_view text) {
  std::string marked(1, static_cast<char>(kFirstMark + static_cast<uint8_t>(kind)));
  return marked.append(text) + kEndMark;
}

uint32_t CharactersIn(std::string_view text) {
  return std::ranges::count_if(text, [](uint8_t byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string MarkTime(int64_t seconds) {
  return Mark(Mention::Kind::kTime, std::to_string(seconds));
}
std::string MarkJob(std::string_view id) { return Mark(Mention::Kind::kJob, id); }
std::string MarkNode(std::string_view name) { return Mark(Mention::Kind::kNode, name); }
std::string MarkPartition(std::string_view name) { return Mark(Mention::Kind::kPartition, name); }
std::string MarkUser(std::string_view name) { return Mark(Mention::Kind::kUser, name); }

Sentences ReadMentions(std::string_view marked) {
  Sentences sentences;
  uint32_t characters = 0;
  const auto append = [&](std::string_view text) {
    sentences.text += text;
    characters += CharactersIn(text);
  };
  while (true) {
    const size_t at =
        std::ranges::find_if(marked, [](uint8_t byte) { return byte >= kFirstMark; }) -
        marked.begin();
    append(marked.substr(0, at));
    if (at == marked.size()) return sentences;
    Mention mention{static_cast<Mention::Kind>(static_cast<uint8_t>(marked[at]) - kFirstMark),
                    characters};
    const auto [name, rest] = Cut(marked.substr(at + 1), kEndMark);
    if (mention.kind == Mention::Kind::kTime) {
      mention.time = ParseNumber<int64_t>(name).value_or(0);
      append(FormatUnixTime(mention.time));
    } else {
      append(name);
    }
    mention.length = characters - mention.start;
    sentences.mentions.push_back(mention);
    marked = rest;
  }
}

}  // namespace slurmlens
