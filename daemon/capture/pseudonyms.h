#pragma once

#include <array>
#include <map>

#include "slurm/rewrite/replaced_text.h"

namespace slurmlens::capture {

// Gives each name a made-up one, such as user007. They sort as the originals do, so that lists and
// ties keep their order. What Slurm gives a meaning to stays: root, nobody and their ids.
class Pseudonyms {
 public:
  // Call it for every text, then Assign once, and then Replace.
  void Collect(TextKind kind, std::string_view text);
  void Assign();
  std::string Replace(TextKind kind, std::string_view text) const;

  // Whether a word of `text` is a user, an account or a group that Replace would change.
  bool QuotesName(std::string_view text) const { return ReplaceWords(text) != text; }

 private:
  std::string Numbered(TextKind kind, std::string_view text) const;
  std::string ReplaceWords(std::string_view text) const;

  std::array<std::map<std::string, size_t, std::less<>>, static_cast<size_t>(TextKind::kCount)>
      numbers_;
  // Users, accounts and groups as they were spelled. One that is several of these is the first.
  std::map<std::string, TextKind, std::less<>> names_;
  size_t longest_name_ = 0;
};

}  // namespace slurmlens::capture
