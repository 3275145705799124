#include "mpi_replay/formats/otf2/collective_sizes.hpp"

#include <algorithm>

namespace fabrisim::otf2 {
namespace {

using enum Collective;

/// In place, a total leaves out the rank's own block. Where both readings divide, whole words are the likelier.
Block share_of(std::int64_t total, std::int64_t peers) {
  const auto fits = [&](std::int64_t parts, std::int64_t unit) { return parts > 0 && total % (parts * unit) == 0; };
  const bool in_place = !fits(peers, 4) && (fits(peers - 1, 4) || (!fits(peers, 1) && fits(peers - 1, 1)));
  return {Bytes(total / (in_place ? peers - 1 : peers)), in_place || (total > 0 && fits(peers - 1, 4))};
}

}  // namespace

std::optional<Collective> collective_of(std::uint8_t code) {
  constexpr std::array by_code{
      barrier,   bcast,     gather,    gatherv, scatter,        scatterv, allgather, allgatherv,          alltoall,
      alltoallv, alltoallw, allreduce, reduce,  reduce_scatter, scan,     exscan,    reduce_scatter_block};
  return code < by_code.size() ? std::optional(by_code[code]) : std::nullopt;
}

bool creates_handle(std::uint8_t code) { return code == 17; }

Block block_from_score_p(const CollectiveTotals& totals) {
  const auto [kind, sent, received, peers, at_root] = totals;
  // A root that works in place shows nothing on its own side.
  const auto own_or_share = [&, others = std::max<std::int64_t>(peers - 1, 1)](std::int64_t own, std::int64_t all) {
    return Block{Bytes(own == 0 && totals.at_root ? all / others : own)};
  };
  switch (kind) {
    case barrier: return {};
    case bcast: return {Bytes(received == 0 && at_root ? sent / peers : received)};
    case gather:
    case reduce: return own_or_share(sent, received);
    case scatter: return own_or_share(received, sent);
    case scatterv: return {Bytes(received)};
    case gatherv:
    case alltoallv:
    case alltoallw: return {Bytes(sent)};
    case reduce_scatter: return share_of(received, peers);
    case scan: {
      const bool whole = (sent + received) % (peers + 1) == 0 && (sent + received) / (peers + 1) % 4 == 0;
      const bool in_place = !whole && peers > 1 && (sent + received) % (4 * (peers - 1)) == 0;
      return {Bytes((sent + received) / (in_place ? peers - 1 : peers + 1)), in_place};
    }
    case exscan: return {Bytes((sent + received) / std::max<std::int64_t>(peers - 1, 1))};
    default: return share_of(sent, peers);
  }
}

Block block_from_eztrace(const CollectiveTotals& totals) {
  const bool by_receiver = totals.kind == scatterv || (totals.kind == scatter && !totals.at_root);
  if (totals.kind == reduce_scatter) return {Bytes(std::max(totals.sent, totals.received) / totals.peers)};
  return {Bytes(by_receiver || totals.sent == 0 ? totals.received : totals.sent)};
}

}  // namespace fabrisim::otf2
