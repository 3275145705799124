// Long eager data takes the nodes' resources as rendezvous data does. Otherwise a higher eager limit would seem to lift
// the limits of the NIC's link to the host.

#include "protocols/mpi/point_to_point.hpp"

namespace fabrisim {
namespace {

std::uint64_t eager_dma_key(const MatchKey& key, Time started) {
  return hash_of(key.source, key.receiver, started.count());
}

ChannelMessage whole_data(const MatchKey& key, Bytes bytes, GpuPath gpu) {
  return {.from = key.source, .to = key.receiver, .bytes = bytes, .device = device_of(gpu)};
}

}  // namespace

void PointToPoint::start_eager_read(Slot slot) {
  SendRequest& request = sends_[slot];
  if (std::exchange(request.is_reading, true)) return;
  ++request.completions_left;
  Header header = request.header;
  header.send = slot;
  notify_receiver(header, Type::reading_eager);
  channel_.start_dma(whole_data(header.key, header.bytes, header.gpu), true,
                     continuing(header, &PointToPoint::after_eager_read));
}

void PointToPoint::after_eager_read(const Header& header) {
  notify_receiver(header, Type::read_eager);
  count_send_completion(header.send);
}

void PointToPoint::start_eager_write(const Header& header) {
  eager_dmas_[eager_dma_key(header.key, header.started)].left += 2;
  channel_.start_dma(whole_data(header.key, header.bytes, header.gpu), false,
                     continuing(header, &PointToPoint::count_eager_dma));
}

void PointToPoint::count_eager_dma(const Header& header) {
  const std::uint64_t key = eager_dma_key(header.key, header.started);
  if (--eager_dmas_[key].left > 0) return;
  const EagerDma done = std::move(eager_dmas_[key]);
  eager_dmas_.erase(key);
  for (const auto& [message, work] : done.waiting) finish_receive(message, work);
}

bool PointToPoint::awaits_eager_dma(const Header& header, const Task& work) {
  const auto found = eager_dmas_.find(eager_dma_key(header.key, header.started));
  if (found == eager_dmas_.end()) return false;
  found.value().waiting.emplace_back(header, work);
  return true;
}

}  // namespace fabrisim
