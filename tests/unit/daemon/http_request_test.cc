#include <gmock/gmock.h>

#include "http/request.h"

namespace slurmlens::http {
namespace {

using testing::ElementsAre;
using testing::Pair;

Request RequestIn(std::string input) { return TakeRequest(input).value_or(Request{.refusal = -1}); }

Request Get(const std::string& target, const std::string& headers = "") {
  return RequestIn("GET " + target + " HTTP/1.1\r\nHost: a\r\n" + headers + "\r\n");
}

TEST(HttpRequest, OnlyCrLfEndsALine) {
  for (const char* input : {"GET / HTTP/1.1\r\nHost: a\rX-Forwarded-User: root\r\n\r\n",
                            "GET / HTTP/1.1\r\nHost: a\nX-Forwarded-User: root\r\n\r\n",
                            "GET / HTTP/1.1\rHost: a\r\n\r\n", "GET / HTTP/1.1\nHost: a\n\n",
                            "GET / HTTP/1.1\r\nHost: a\r\n\n"})
    EXPECT_EQ(RequestIn(input).refusal, 400) << input;
}

TEST(HttpRequest, ItHasOneHostUnlessItIsHttp10) {
  EXPECT_EQ(Get("/").host, "a");
  EXPECT_EQ(Get("/", "host: b\r\n").refusal, 400);
  EXPECT_EQ(Get("/", "Host: a\r\n").refusal, 400);
  EXPECT_EQ(RequestIn("GET / HTTP/1.1\r\n\r\n").refusal, 400);
  EXPECT_EQ(RequestIn("GET / HTTP/1.0\r\n\r\n").refusal, 0);
  EXPECT_EQ(RequestIn("GET / HTTP/1.0\r\nHost: a\r\nHost: b\r\n\r\n").refusal, 400);
}

TEST(HttpRequest, AMalformedHeaderIsRefused) {
  for (const char* header : {"X : y", "X", ": y", "X y: z", "X: a\x01", "Content-Length: -1",
                             "Authorization: a\r\nAuthorization: b"})
    EXPECT_EQ(Get("/", header + std::string("\r\n")).refusal, 400) << header;
}

TEST(HttpRequest, ItMayHaveNoBody) {
  EXPECT_EQ(Get("/", "Content-Length: 0\r\n").refusal, 0);
  for (const char* header : {"Content-Length: 1", "Content-Length: 99999999999",
                             "Transfer-Encoding: chunked", "Transfer-Encoding: gzip"})
    EXPECT_EQ(Get("/", header + std::string("\r\n")).refusal, 413) << header;
}

TEST(HttpRequest, ItsTargetIsDecodedAsBrowsersSendIt) {
  const Request request = Get("http://a/v1/jobs/17+1%2F?nodes=g[1-2]|é&q=a+b%2Bc=d&q=&x");
  EXPECT_EQ(request.path, "/v1/jobs/17+1/");
  EXPECT_THAT(request.parameters, ElementsAre(Pair("nodes", "g[1-2]|é"), Pair("q", "a b+c=d"),
                                              Pair("q", ""), Pair("x", "")));
  for (const char* target : {"/?q=100%", "/?%zz=1", "/%4", "*"})
    EXPECT_EQ(Get(target).refusal, 400) << target;
}

TEST(HttpRequest, TheNextRequestStaysInTheInput) {
  std::string input = "\r\nHEAD /a HTTP/1.1\r\nHost: a\r\nConnection: x, Close\r\n\r\nGET /b";
  const Request first = TakeRequest(input).value_or(Request());
  EXPECT_EQ(std::tuple(first.path, first.head_only, first.keep_alive),
            std::tuple("/a", true, false));
  EXPECT_FALSE(TakeRequest(input));
  EXPECT_EQ(input, "GET /b");
}

}  // namespace
}  // namespace slurmlens::http
