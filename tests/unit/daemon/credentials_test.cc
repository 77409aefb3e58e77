#include <unistd.h>

#include <gmock/gmock.h>

#include "auth/authenticator.h"
#include "http/host_check.h"
#include "support/status.h"

namespace slurmlens::serve {
namespace {

using test::Must;

Credentials Bearing(const std::string& token) {
  Credentials credentials;
  credentials.ReadAuthorization("bearer " + token);
  return credentials;
}

TEST(Authenticator, OnlyAListedTokenMakesAnAdmin) {
  const Tokens tokens = Must(ParseTokens("# staff\r\n0123456789abcdef\r\n\r\nshort"));
  EXPECT_THAT(tokens.short_lines, testing::ElementsAre(4));
  const Authenticator authenticator{.checks_tokens = true, .tokens = tokens.digests};
  EXPECT_TRUE(Must(authenticator.Identify(Bearing("short"))).admin);
  EXPECT_FALSE(Must(authenticator.Identify({})).admin);
  EXPECT_TRUE(absl::IsUnauthenticated(authenticator.Identify(Bearing("# staff")).status()));
  EXPECT_TRUE(absl::IsUnauthenticated(authenticator.Identify({.remote = true}).status()));
}

TEST(Authenticator, AnEmptyTokenFileRefusesEveryTokenButNoFileIgnoresThem) {
  EXPECT_FALSE(Authenticator{.checks_tokens = true}.Identify(Bearing("old")).ok());
  EXPECT_FALSE(Must(Authenticator().Identify(Bearing("a proxy's"))).admin);
}

TEST(HostCheck, AddressesOwnNamesAndProxiesPass) {
  char own[256] = "";
  gethostname(own, sizeof(own) - 1);
  const std::array<std::string, 1> allowed = {"lens.example"};
  for (const std::string host : {"127.0.0.1:6840", "10.1.2.3:9000", "[::1]:6840", "[::1]",
                                 "LocalHost:8080", "localhost.:6840", "Lens.Example:6840",
                                 "proxy.example", "proxy.example:80", "proxy.example:443", ""}) {
    EXPECT_TRUE(http::CheckHost(host, 6840, allowed).ok()) << host;
  }
  EXPECT_TRUE(http::CheckHost(fmt::format("{}:6840", own), 6840, {}).ok());
}

TEST(HostCheck, OtherNamesWithAPortAreRefused) {
  const std::array<std::string, 1> allowed = {"lens.example"};
  for (const char* host : {"page.example:6840", "page.example:8080", "localhost.page.example:6840",
                           "127.0.0.1.page.example:6840", "a.lens.example:6840",
                           "page.example:", "page.example:99999"}) {
    EXPECT_TRUE(absl::IsPermissionDenied(http::CheckHost(host, 6840, allowed))) << host;
  }
  EXPECT_FALSE(http::CheckHost("page.example:443", 443, {}).ok());
}

}  // namespace
}  // namespace slurmlens::serve
