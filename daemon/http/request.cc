#include "http/request.h"

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/url/pct_string_view.hpp>

#include "base/text.h"

namespace slurmlens::http {
namespace {

namespace beast = boost::beast::http;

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

// False if a % is not followed by two hexadecimal digits.
bool Decode(std::string_view text, bool plus_is_space, std::string& decoded) {
  const auto encoded = boost::urls::make_pct_string_view({text.data(), text.size()});
  if (!encoded) return false;
  boost::urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  decoded = encoded->decode(options);
  return true;
}

// Boost.URL's own parser would refuse "nodes=gpu[01-04]", which browsers send as it is.
bool ReadTarget(std::string_view target, Request& request) {
  if (ConsumePrefix(target, "http://") || ConsumePrefix(target, "https://"))
    target.remove_prefix(std::min(target.find('/'), target.size()));
  const auto [path, query] = Cut(target, '?');
  for (const std::string_view pair : Split(query, "&")) {
    auto& [name, value] = request.parameters.emplace_back();
    if (!Decode(Cut(pair, '=').first, true, name) || !Decode(Cut(pair, '=').second, true, value))
      return false;
  }
  return path.starts_with('/') && Decode(Cut(path, '#').first, false, request.path);
}

// The values of all headers with that name, joined by commas.
std::string HeaderOf(const beast::fields& headers, std::string_view name) {
  std::string values;
  for (auto [header, end] = headers.equal_range(name); header != end; ++header)
    values.append(values.empty() ? "" : ",").append(header->value());
  return values;
}

Request ReadHead(std::string_view head) {
  beast::request_parser<beast::empty_body> parser;
  parser.header_limit(kMaxHeadBytes + 4);
  parser.body_limit(UINT64_MAX);
  boost::system::error_code error;
  parser.put(boost::asio::buffer(head), error);
  if (!Cut(head, '\n').first.ends_with('\r') || !head.ends_with("\r\n\r\n"))
    return Refuse(400, "each line of a request must end with CR LF");
  if (error == beast::error::bad_method || error == beast::error::bad_target ||
      error == beast::error::bad_version)
    return Refuse(400, "this port speaks HTTP/1.1; gRPC has its own");
  if (error || !parser.is_header_done()) return Refuse(400, "a header is malformed");

  const auto& read = parser.get();
  if (read.method() != beast::verb::get && read.method() != beast::verb::head)
    return Refuse(405, "only GET and HEAD are allowed");
  if (!parser.is_done() || read.count(beast::field::transfer_encoding) > 0)
    return Refuse(413, "a request may not have a body");
  const size_t hosts = read.count(beast::field::host);
  if (hosts > 1 || (hosts == 0 && read.version() == 11))
    return Refuse(400, "a request must have one Host header");
  if (read.count(beast::field::authorization) > 1)
    return Refuse(400, "a request may have only one Authorization header");
  Request request{.head_only = read.method() == beast::verb::head,
                  .keep_alive = read.version() == 11 && parser.keep_alive(),
                  .accepts_gzip = AcceptsGzip(HeaderOf(read, "Accept-Encoding")),
                  .if_none_match = HeaderOf(read, "If-None-Match"),
                  .authorization = HeaderOf(read, "Authorization"),
                  .host = HeaderOf(read, "Host"),
                  .last_event_id = HeaderOf(read, "Last-Event-ID"),
                  .forwarded_user = HeaderOf(read, "X-Forwarded-User")};
  if (!ReadTarget(read.target(), request))
    return Refuse(400, "the request's target is malformed; a % itself is written %25");
  return request;
}

}  // namespace

std::optional<Request> TakeRequest(std::string& input) {
  input.erase(0, input.find_first_not_of("\r\n"));
  const size_t line = std::min(input.find('\n'), input.size());
  if (line > kMaxLineBytes || std::min(input.find('?'), line) > kMaxPathBytes)
    return Refuse(414, "the path is longer than 2 KiB, or the request line than 20 KiB");
  // A TLS client would otherwise wait for the head's deadline.
  if (input.starts_with('\x16')) return Refuse(400, "this port speaks HTTP without TLS");
  const size_t end = std::min(input.find("\n\r\n"), input.find("\n\n"));
  if (std::min(end, input.size()) - line > kMaxHeaderBytes)
    return Refuse(431, "the headers are longer than 8 KiB");
  if (end == input.npos) return std::nullopt;
  const size_t size = input.find('\n', end + 1) + 1;
  Request request = ReadHead(std::string_view(input).substr(0, size));
  input.erase(0, size);
  return request;
}

}  // namespace slurmlens::http
