#include "http/response.h"

#include <map>

#include "api/http_status.h"
#include "wire/json.h"

namespace slurmlens::http {
namespace {

struct StatusLine {
  std::string_view phrase;
  std::string_view headers;
};

StatusLine LineOf(int status) {
  static const std::map<int, StatusLine> kLines = {
      {200, {"OK"}},
      {304, {"Not Modified"}},
      {400, {"Bad Request"}},
      {401, {"Unauthorized", "WWW-Authenticate: Bearer\r\n"}},
      {403, {"Forbidden"}},
      {404, {"Not Found"}},
      {405, {"Method Not Allowed", "Allow: GET, HEAD\r\n"}},
      {408, {"Request Timeout"}},
      {409, {"Conflict"}},
      {413, {"Content Too Large"}},
      {414, {"URI Too Long"}},
      {429, {"Too Many Requests", "Retry-After: 1\r\n"}},
      {431, {"Request Header Fields Too Large"}},
      {500, {"Internal Server Error"}},
      {503, {"Service Unavailable"}},
      {504, {"Gateway Timeout"}}};
  const auto line = kLines.find(status);
  return line == kLines.end() ? StatusLine{"Error"} : line->second;
}

// Spelled once a second. The daemon never sets a locale, so the names are English.
std::string_view DateHeader() {
  thread_local time_t spelled = 0;
  thread_local char header[64];
  if (const time_t now = std::time(nullptr); std::exchange(spelled, now) != now) {
    tm utc{};
    strftime(header, sizeof(header), "Date: %a, %d %b %Y %T GMT\r\n", gmtime_r(&now, &utc));
  }
  return header;
}

}  // namespace

Response ErrorResponse(const absl::Status& error, int status) {
  if (status == 0) status = api::HttpStatusOf(error.code());
  std::string json = fmt::format(R"({{"error":{{"code":{},"status":"{}","message":)", status,
                                 absl::StatusCodeToString(error.code()));
  wire::AppendJsonString(MessageOf(error), json);
  return {.status = status, .body = serve::MakeBody(json + "}}\n")};
}

Response RefusalOf(const Request& request) {
  const auto code = request.refusal == 405 ? absl::StatusCode::kUnimplemented
                                           : absl::StatusCode::kInvalidArgument;
  return ErrorResponse({code, std::string(request.reason)}, request.refusal);
}

std::vector<serve::Bytes> Serialize(const Response& response, const Request& request) {
  const serve::Body& body = *response.body;
  const std::string tag = fmt::format("\"{:016x}\"", body.fingerprint);
  const bool unchanged = response.status == 200 && (request.if_none_match == "*" ||
                                                    request.if_none_match.find(tag) != tag.npos);
  const int status = unchanged ? 304 : response.status;
  const StatusLine line = LineOf(status);
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\n{}{}Cache-Control: private, no-cache\r\nVary: Accept-Encoding\r\n"
      "X-Content-Type-Options: nosniff\r\n",
      status, line.phrase, line.headers, response.headers);
  if (response.status == 200) head.append("ETag: W/").append(tag).append("\r\n");
  head += DateHeader();
  if (!request.keep_alive) head += "Connection: close\r\n";
  if (!unchanged) {
    head += fmt::format("Content-Type: {}\r\nContent-Length: {}\r\n{}", response.content_type,
                        body.size(), body.gzipped ? "Content-Encoding: gzip\r\n" : "");
  }
  std::vector<serve::Bytes> bytes = {
      std::make_shared<const std::string>(std::move(head += "\r\n"))};
  if (unchanged || request.head_only) return bytes;
  // Each part keeps the whole body alive, and so counted as unread.
  for (const serve::Bytes& part : body.parts) bytes.emplace_back(response.body, part.get());
  return bytes;
}

}  // namespace slurmlens::http
