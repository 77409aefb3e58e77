// The one file that knows cpp-httplib's server, whose protected interface differs between versions.
// It is shown a request line and nothing else, so its handling of ranges, bodies and compression
// never runs.
#include "http/request_line.h"

#include <absl/strings/ascii.h>
#include <httplib.h>

#include "base/text.h"

namespace slurmlens::http {
namespace {

// NOLINTBEGIN(modernize-use-override): which of these are virtual depends on the version.
class MemoryStream final : public httplib::Stream {
 public:
  explicit MemoryStream(std::string_view input) : input_(input) {}

  ssize_t read(char* buffer, size_t size) {
    size = input_.copy(buffer, size);
    input_.remove_prefix(size);
    return static_cast<ssize_t>(size);
  }
  ssize_t write(const char*, size_t size) { return static_cast<ssize_t>(size); }
  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
  void get_remote_ip_and_port(std::string&, int&) const {}
  void get_local_ip_and_port(std::string&, int&) const {}
  socket_t socket() const { return 0; }

 private:
  std::string_view input_;
};
// NOLINTEND(modernize-use-override)

class Parser : httplib::Server {
 public:
  Parser() {
    set_pre_routing_handler([](const auto&, auto&) { return HandlerResponse::Handled; });
  }

  bool Parse(std::string_view head, Request& request) {
    MemoryStream stream(head);
    bool parsed = false;
    Process(*this, stream, [&](httplib::Request& read) {
      request.path = read.path;
      parsed = true;
    });
    return parsed;
  }

 private:
  // A template, so that only the form that this version has is compiled.
  template <typename Self>
  static void Process(Self& self, MemoryStream& stream,
                      const std::function<void(httplib::Request&)>& take) {
    bool closed = false;
    if constexpr (requires { self.process_request(stream, true, closed, take); }) {
      self.process_request(stream, true, closed, take);
    } else {
      self.process_request(stream, "", 0, "", 0, true, closed, take);
    }
  }
};

bool NeedsNoDecoding(char c) {
  return absl::ascii_isalnum(c) || Contains(std::string_view("/:._-"), c);
}

// Given a whole query, cpp-httplib drops a repeated pair, and cuts a value at a second "=".
std::string Decode(std::string_view text) {
  if (text.find_first_of("%+") == text.npos) return std::string(text);
  std::string pair = "k=";
  for (const char c : text) pair += c == '=' ? "%3D" : std::string(1, c);
  httplib::Params decoded;
  httplib::detail::parse_query_text(pair, decoded);
  return decoded.empty() ? "" : decoded.begin()->second;
}

}  // namespace

bool ReadTarget(std::string_view target, Request& request) {
  thread_local Parser parser;
  if (ConsumePrefix(target, "http://") || ConsumePrefix(target, "https://")) {
    target.remove_prefix(std::min(target.find('/'), target.size()));
  }
  const auto [path, query] = Cut(target, '?');
  for (const std::string_view pair : Split(query, "&")) {
    request.parameters.emplace_back(Decode(Cut(pair, '=').first), Decode(Cut(pair, '=').second));
  }
  if (!path.starts_with('/')) return false;
  // The library would take a seventh of a cached reply's time.
  if (std::ranges::all_of(path, NeedsNoDecoding)) {
    request.path = path;
    return true;
  }
  return parser.Parse(fmt::format("GET {} HTTP/1.1\r\n\r\n", path), request);
}

}  // namespace slurmlens::http
