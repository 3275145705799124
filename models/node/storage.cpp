#include "models/node/storage.hpp"

namespace fabrisim {

Storage::Storage(Context& context, Transport& transport, const StorageSpec& spec)
    : context_(context),
      transport_(transport),
      spec_(spec),
      first_node_(context.wiring.nodes() - spec.nodes),
      client_(transport.add_client(
          [this](const Envelope& envelope, std::uint32_t /*switches*/) { on_arrival(envelope.as<Header>()); })),
      written_(context.engine.add_handler<&Storage::on_written>(this)),
      servers_(spec.nodes) {}

void Storage::write(NicId client, std::uint32_t stripe, Bytes bytes, bool cross_traffic, Callback done) {
  const NodeId node = first_node_ + stripe % spec_.nodes;
  const NicId server = context_.wiring.first_nic(node) + stripe / spec_.nodes % context_.wiring.nics_of(node);
  send({.bytes = bytes, .client = client, .server = server, .done = dones_.add(done), .cross_traffic = cross_traffic},
       Header::Kind::request);
}

void Storage::send(Header header, Header::Kind kind) {
  header.kind = kind;
  const bool is_data = kind == Header::Kind::data;
  const bool to_server = is_data || kind == Header::Kind::request;
  Envelope envelope;
  envelope.put(header);
  transport_.send({.from = to_server ? header.client : header.server,
                   .to = to_server ? header.server : header.client,
                   .bytes = is_data ? header.bytes : Bytes(),
                   .ordered = false,
                   .envelope = envelope,
                   .client = client_,
                   .cross_traffic = header.cross_traffic,
                   .control = !is_data,
                   .role = is_data ? MessageRole::served_in_turn : MessageRole::usual},
                  {});
}

void Storage::on_arrival(const Header& header) {
  switch (header.kind) {
    case Header::Kind::request:
      server_of(header).waiting.push_back(header);
      fetch_next(server_of(header));
      break;
    case Header::Kind::fetch: send(header, Header::Kind::data); break;
    case Header::Kind::data: {
      Server& server = server_of(header);
      server.free_at = within_limit(std::max(server.free_at, context_.engine.now()) + header.bytes / spec_.bandwidth);
      context_.engine.post(server.free_at, context_.unit_of_nic(header.server), Tie(written_, 0, server.writes++))
          .payload.put(writing_.emplace(header, context_.path()));
      break;
    }
    case Header::Kind::answer: dones_.take(header.done)(); break;
  }
}

void Storage::on_written(const Event& event) {
  auto [header, path] = writing_.take(event.payload.as<Slot>());
  path.extend_to(event.time, Cause::recorded);
  const Context::PathScope because(context_, path);
  send(header, Header::Kind::answer);
  --server_of(header).in_use;
  fetch_next(server_of(header));
}

void Storage::fetch_next(Server& server) {
  if (server.waiting.empty() || server.in_use == spec_.buffers) return;
  ++server.in_use;
  send(server.waiting.front(), Header::Kind::fetch);
  server.waiting.pop_front();
}

}  // namespace fabrisim
