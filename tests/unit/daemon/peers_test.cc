#include "grpc/peers.h"

#include <gtest/gtest.h>

#include "net/listener.h"
#include "support/status.h"

namespace slurmlens::rpc {
namespace {

// A connection to a new listener. `from` may be in use by another.
struct LoopbackConnection {
  explicit LoopbackConnection(const net::Address& from) {
    const auto listener =
        test::Must(net::Listener::Open(test::Must(net::Address::Parse("127.0.0.1:0"))));
    const int on = 1;
    setsockopt(client.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    EXPECT_EQ(bind(client.get(), from.get(), from.size), 0);
    EXPECT_EQ(connect(client.get(), listener->address().get(), listener->address().size), 0);
    while (!accepted) accepted = listener->Accept().socket;
  }

  Descriptor client{socket(AF_INET, SOCK_STREAM, 0)};
  Descriptor accepted;
};

TEST(Peers, AnAddressNamesOnlyOneOpenConnection) {
  LoopbackConnection first(test::Must(net::Address::Parse("127.0.0.1:0")));
  const net::Address from = net::Address::OfSocket(first.client.get()).value_or(net::Address());
  const LoopbackConnection second(from);
  const std::string name = "ipv4:" + from.ToString();
  Peers peers;
  EXPECT_TRUE(peers.Find(name).remote);
  ASSERT_TRUE(peers.HasOwnName(first.accepted.get()));
  peers.Add(first.accepted.get(), {.client = 1}, nullptr);
  EXPECT_EQ(peers.Find(name).client, 1);
  EXPECT_FALSE(peers.HasOwnName(second.accepted.get()));

  first.accepted = Descriptor();
  ASSERT_TRUE(peers.HasOwnName(second.accepted.get()));
  peers.Add(second.accepted.get(), {.client = 2}, nullptr);
  EXPECT_EQ(peers.Sweep(), 1);
  EXPECT_EQ(peers.Find(name).client, 2);
}

TEST(Peers, AUnixSocketHasNoNameOfItsOwn) {
  int ends[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  const Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  Peers peers;
  EXPECT_FALSE(peers.HasOwnName(ours.get()));
  peers.Add(ours.get(), {.uid = 0}, nullptr);
  EXPECT_EQ(peers.Find("unix:").uid, std::nullopt);
  EXPECT_EQ(peers.Find("").uid, std::nullopt);
}

}  // namespace
}  // namespace slurmlens::rpc
