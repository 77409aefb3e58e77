// A cursor is one block of AES in hexadecimal. The block has the position, four bytes of noise and
// four of zeros, by which another key's cursor is told.

#include "store/cursors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <memory>
#include <random>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <openssl/evp.h>

#include "base/utf8.h"

namespace slurmlens::store {
namespace {

struct Plain {
  int64_t position;
  uint32_t noise;
  uint32_t zeros;
};
using Block = std::array<unsigned char, sizeof(Plain)>;

Block Cipher(const std::string& key, const Block& input, bool encrypts) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
      EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  Block output{};
  int size = 0;
  if (!context ||
      EVP_CipherInit_ex(context.get(), EVP_aes_128_ecb(), nullptr,
                        reinterpret_cast<const unsigned char*>(key.data()), nullptr,
                        encrypts ? 1 : 0) != 1 ||
      EVP_CIPHER_CTX_set_padding(context.get(), 0) != 1 ||
      EVP_CipherUpdate(context.get(), output.data(), &size, input.data(), sizeof(Block)) != 1)
    throw std::runtime_error("OpenSSL has no AES");
  return output;
}

}  // namespace

std::string Cursors::Disguised(int64_t position) const {
  return Encrypt(position, std::random_device()());
}

std::string Cursors::Encrypt(int64_t position, uint32_t noise) const {
  const Block block = Cipher(key_, std::bit_cast<Block>(Plain{position, noise, 0}), true);
  return absl::BytesToHexString(std::string(block.begin(), block.end()));
}

absl::StatusOr<int64_t> Cursors::PositionOf(std::string_view cursor) const {
  if (cursor.size() != 2 * sizeof(Block) || !std::ranges::all_of(cursor, absl::ascii_isxdigit))
    return Invalid("{} is not a cursor", Quoted(cursor));
  Block block{};
  for (size_t i = 0; i < block.size(); ++i)
    std::from_chars(&cursor[2 * i], &cursor[2 * i] + 2, block[i], 16);
  const auto plain = std::bit_cast<Plain>(Cipher(key_, block, false));
  if (plain.zeros == 0) return plain.position;
  return absl::FailedPreconditionError(
      "the cursor is of another database: of another daemon, of a file that was replaced, or of a "
      "daemon that had no state folder and has restarted; start again without it");
}

}  // namespace slurmlens::store
