#pragma once

#include "base/mentions.h"
#include "slurmlens/v1/limit.pb.h"

namespace slurmlens::api {

inline void AddSentence(std::string_view sentence, std::string& text) {
  if (!sentence.empty()) text.append(text.empty() ? "" : " ").append(sentence);
}

// Sets `text`, which is a field of `out`, and the `mentions` beside it.
template <typename Message>
void SetSentences(std::string_view marked, std::string& text, Message& out) {
  Sentences sentences = ReadMentions(marked);
  text = std::move(sentences.text);
  out.clear_mentions();
  for (const Mention& mention : sentences.mentions) {
    v1::Mention& message = *out.add_mentions();
    message.mutable_kind()->assign(Mention::kKindNames[static_cast<size_t>(mention.kind)]);
    message.set_start(mention.start);
    message.set_length(mention.length);
    if (mention.kind == Mention::Kind::kTime) message.mutable_time()->set_seconds(mention.time);
  }
}

inline void SetSentences(std::string_view marked, v1::Sentences& out) {
  SetSentences(marked, *out.mutable_text(), out);
}

}  // namespace slurmlens::api
