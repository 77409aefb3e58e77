#include "http/assets.h"

#include <array>
#include <map>

#include <openssl/evp.h>
#include <openssl/sha.h>

#include "api/methods.h"
#include "http/embedded.h"
#include "wire/openapi.h"

namespace slurmlens::http {
namespace {

constexpr std::pair<std::string_view, std::string_view> kContentTypes[] = {
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"}};

// The hash by which a Content-Security-Policy allows the page's one inline script.
std::string InlineScriptHash(std::string_view html) {
  constexpr std::string_view kOpen = "<script>";
  html.remove_prefix(html.find(kOpen) + kOpen.size());
  const std::string_view script = html.substr(0, html.find("</script>"));
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(script.data()), script.size(), digest.data());
  std::array<unsigned char, size_t{2} * SHA256_DIGEST_LENGTH> base64{};
  const int size = EVP_EncodeBlock(base64.data(), digest.data(), digest.size());
  return {base64.begin(), base64.begin() + size};
}

std::string PageHeaders(std::string_view html) {
  return fmt::format(
      "Content-Security-Policy: default-src 'none'; script-src 'self' 'sha256-{}'; "
      "style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
      "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"
      "Referrer-Policy: no-referrer\r\n",
      InlineScriptHash(html));
}

std::string DescribeApi(std::string_view schema) {
  std::vector<wire::HttpRoute> routes;
  for (const api::Method& method : api::Methods()) routes.push_back({method.name, method.route});
  return wire::OpenApiDocument(schema, api::kServiceName, routes, SLURMLENS_VERSION);
}

Asset MakeAsset(std::string_view content_type, std::string_view content,
                std::string headers = "Content-Security-Policy: default-src 'none'\r\n") {
  return {content_type, std::move(headers), serve::MakeBody(std::string(content)),
          serve::MakeBody(std::string(content), /*gzip=*/true)};
}

auto MakeAssets() {
  std::map<std::string, Asset, std::less<>> assets;
  for (const auto& [name, content] : EmbeddedFiles()) {
    if (name == "index.html")
      assets["/"] = MakeAsset("text/html; charset=utf-8", content, PageHeaders(content));
    if (name == "schema.binpb")
      assets["/openapi.json"] = MakeAsset("application/json", DescribeApi(content));
    for (const auto& [extension, type] : kContentTypes) {
      if (name.ends_with(extension)) assets["/web/" + std::string(name)] = MakeAsset(type, content);
    }
  }
  return assets;
}

}  // namespace

const Asset* FindAsset(std::string_view path) {
  static const auto kAssets = MakeAssets();
  const auto asset = kAssets.find(path);
  return asset == kAssets.end() ? nullptr : &asset->second;
}

}  // namespace slurmlens::http
