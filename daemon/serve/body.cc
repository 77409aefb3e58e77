#include "serve/body.h"

#include <array>

#include <zlib.h>

namespace slurmlens::serve {
namespace {

using namespace std::string_literals;

constexpr size_t kMinGzipBytes = 1024;

const Bytef* Unsigned(const std::string& text) {
  return reinterpret_cast<const Bytef*>(text.data());
}

// Deflate blocks that end on a byte, so that others can follow in the same stream. One stream,
// not one gzip member per section: browsers and curl read only the first member.
std::string Deflate(const std::string& text) {
  z_stream stream{};
  if (deflateInit2(&stream, 3, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  stream.next_in = Unsigned(text);
  stream.avail_in = text.size();
  std::string deflated;
  do {
    char buffer[16384];
    stream.next_out = reinterpret_cast<Bytef*>(buffer);
    stream.avail_out = sizeof(buffer);
    deflate(&stream, Z_SYNC_FLUSH);
    deflated.append(buffer, sizeof(buffer) - stream.avail_out);
  } while (stream.avail_out == 0);
  deflateEnd(&stream);
  return deflated;
}

std::string GzipTrailer(uint32_t crc, uint32_t size) {
  std::string trailer = "\x03\x00"s;  // An empty last block.
  for (const uint32_t word : {crc, size}) {
    for (int shift = 0; shift < 32; shift += 8) trailer += static_cast<char>(word >> shift);
  }
  return trailer;
}

Bytes MakeBytes(std::string bytes) { return std::make_shared<const std::string>(std::move(bytes)); }

}  // namespace

size_t Body::size() const {
  size_t size = 0;
  for (const Bytes& part : parts) size += part->size();
  return size;
}

BodyPtr MakeBody(std::string content, bool gzip) {
  gzip &= content.size() >= kMinGzipBytes;
  Section section(std::move(content));
  return Section::Join(std::array{&section}, gzip);
}

Section::Section(std::string text)
    : text_(MakeBytes(std::move(text))), fingerprint_(std::hash<std::string>()(*text_)) {}

BodyPtr Section::Join(std::span<Section* const> sections, bool gzip) {
  static const Bytes kGzipHeader = MakeBytes("\x1f\x8b\x08\0\0\0\0\0\0\x03"s);
  Body body{.gzipped = gzip};
  if (gzip) body.parts.push_back(kGzipHeader);
  uint32_t crc = 0;
  uint32_t size = 0;
  for (Section* section : sections) {
    const std::string& text = *section->text_;
    body.fingerprint = body.fingerprint * 31 + section->fingerprint_;
    if (gzip && !section->deflated_) {
      section->deflated_ = MakeBytes(Deflate(text));
      section->crc_ = crc32_z(0, Unsigned(text), text.size());
    }
    body.parts.push_back(gzip ? section->deflated_ : section->text_);
    if (gzip) crc = crc32_combine(crc, section->crc_, static_cast<z_off_t>(text.size()));
    size += text.size();
  }
  if (gzip) body.parts.push_back(MakeBytes(GzipTrailer(crc, size)));
  return std::make_shared<const Body>(std::move(body));
}

}  // namespace slurmlens::serve
