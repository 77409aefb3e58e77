#include "http/request.h"

#include "base/text.h"
#include "http/request_line.h"

namespace slurmlens::http {
namespace {

Request Refuse(int status, std::string_view reason) {
  return {.refusal = status, .reason = reason};
}

bool AcceptsGzip(std::string_view header) {
  bool any = false;
  for (const std::string_view item : Split(header, ",")) {
    const auto [coding, parameter] = Cut(item, ';');
    const bool accepted = ParseNumber<double>(Trim(Cut(parameter, '=').second)).value_or(1) > 0;
    if (EqualsIgnoringCase(Trim(coding), "gzip")) return accepted;
    any |= Trim(coding) == "*" && accepted;
  }
  return any;
}

Request ReadHead(const std::vector<std::string_view>& lines) {
  const std::vector<std::string_view> words = Split(lines[0], " ");
  if (words.size() != 3 || (words[2] != "HTTP/1.1" && words[2] != "HTTP/1.0")) {
    return Refuse(400, "this port speaks HTTP/1.1; gRPC has its own");
  }
  if (words[0] != "GET" && words[0] != "HEAD") return Refuse(405, "only GET and HEAD are allowed");
  Request request{.head_only = words[0] == "HEAD", .keep_alive = words[2] == "HTTP/1.1"};
  if (!ReadTarget(words[1], request)) return Refuse(400, "the request's target is malformed");
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::string name = ToLower(Cut(lines[i], ':').first);
    const std::string_view value = Trim(Cut(lines[i], ':').second);
    if (name.size() == lines[i].size() || Trim(name) != name)
      return Refuse(400, "a header is malformed");
    if (name == "transfer-encoding" || (name == "content-length" && value != "0")) {
      return Refuse(413, "a request may not have a body");
    }
    if (name == "accept-encoding") request.accepts_gzip = AcceptsGzip(value);
    if (name == "if-none-match") request.if_none_match += value;
    if (name == "host") request.host = value;
    if (name == "authorization") request.authorization = value;
    if (name == "x-forwarded-user")
      request.forwarded_user.append(request.forwarded_user.empty() ? "" : ",").append(value);
    if (name == "connection" && ToLower(value).find("close") != name.npos)
      request.keep_alive = false;
  }
  return request;
}

}  // namespace

std::optional<Request> TakeRequest(std::string& input) {
  input.erase(0, input.find_first_not_of("\r\n"));
  const size_t line = std::min(input.find('\n'), input.size());
  if (line > kMaxLineBytes || std::min(input.find('?'), line) > kMaxPathBytes) {
    return Refuse(414, "the path is longer than 2 KiB, or the request line than 20 KiB");
  }
  // A TLS client would otherwise wait for the head's deadline.
  if (input.starts_with('\x16')) return Refuse(400, "this port speaks HTTP without TLS");
  const size_t end = std::min(input.find("\n\r\n"), input.find("\n\n"));
  if (std::min(end, input.size()) - line > kMaxHeaderBytes)
    return Refuse(431, "the headers are longer than 8 KiB");
  if (end == input.npos) return std::nullopt;
  Request request = ReadHead(Split(std::string_view(input).substr(0, end), "\r\n"));
  input.erase(0, input.find('\n', end + 1) + 1);
  return request;
}

}  // namespace slurmlens::http
