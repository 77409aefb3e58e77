#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace slurmlens::serve {

using Bytes = std::shared_ptr<const std::string>;

// The bytes of a reply. Immutable, so that any number of connections can send one copy.
struct Body {
  std::vector<Bytes> parts;
  uint64_t fingerprint = 0;  // Of the content, whether or not it is compressed.
  bool gzipped = false;
  std::string cursor;  // Of a stream's message, if the stream can be resumed after it.

  size_t size() const;
};
using BodyPtr = std::shared_ptr<const Body>;

// A short body stays plain even if `gzip` is set.
BodyPtr MakeBody(std::string content, bool gzip = false);

// Part of a page whose parts change at different times. It is compressed at most once.
// Not thread-safe.
class Section {
 public:
  explicit Section(std::string text = "");

  // The sections as one body, which shares their bytes.
  static BodyPtr Join(std::span<Section* const> sections, bool gzip);

 private:
  Bytes text_;
  uint64_t fingerprint_;
  Bytes deflated_;
  uint32_t crc_ = 0;
};

}  // namespace slurmlens::serve
