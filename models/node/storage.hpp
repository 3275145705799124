#pragma once

#include <deque>

#include "models/context.hpp"
#include "models/transport/transport.hpp"
#include "sim/containers/pool.hpp"

namespace fabrisim {

struct StorageSpec {
  /// The machine's last nodes, which run no jobs.
  std::uint32_t nodes = 0;
  /// At which each of them writes.
  Bandwidth bandwidth;
  /// How many writes one of them fetches or holds at a time.
  std::uint32_t buffers = 1;
};

/// The servers of a parallel file system, which all jobs share. As in Lustre, a client asks, the server fetches the
/// data once it has a buffer for it, and answers when that is written.
///
/// Limits: there are no reads, no metadata and no locks, and a client keeps nothing in a cache.
class Storage : public Pinned {
 public:
  Storage(Context& context, Transport& transport, const StorageSpec& spec);

  /// Stripes take the servers in turn, and each server's NICs. `done` is called from a later event of the client's
  /// node.
  void write(NicId client, std::uint32_t stripe, Bytes bytes, bool cross_traffic, Callback done);

 private:
  struct Header {
    enum class Kind : std::uint8_t { request, fetch, data, answer };
    Bytes bytes;
    NicId client = 0;
    NicId server = 0;
    Slot done = no_slot;
    Kind kind = Kind::request;
    bool cross_traffic = false;
  };
  struct Server {
    std::deque<Header> waiting;
    std::uint32_t in_use = 0;
    std::uint32_t writes = 0;
    Time free_at;
  };
  struct Writing {
    Header header;
    Path path;
  };

  Server& server_of(const Header& header) { return servers_[context_.wiring.node_of(header.server) - first_node_]; }
  void send(Header header, Header::Kind kind);
  void on_arrival(const Header& header);
  void on_written(const Event& event);
  void fetch_next(Server& server);

  Context& context_;
  Transport& transport_;
  StorageSpec spec_;
  NodeId first_node_;
  std::uint8_t client_;
  EventKind written_;
  std::vector<Server> servers_;
  Pool<Callback> dones_;
  Pool<Writing> writing_;
};

}  // namespace fabrisim
