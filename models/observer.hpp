#pragma once

#include <vector>

#include "models/topology/ids.hpp"
#include "sim/pinned.hpp"
#include "sim/units/units.hpp"

namespace fabrisim {

struct Arrival;
struct LibraryStep;
struct Message;
struct Packet;
struct SentMessage;
enum class Device : std::uint8_t;

/// Sees what happens in a run and changes none of it, like a sink for ns-3's trace sources. An observer overrides the
/// hooks that it needs; models/observers has those of the machine, and mpi_replay/replay those of a job.
///
/// Each partition of a run has observers of its own, which hear only of its units. A hook is called from the event in
/// which the thing happens, so its time is the engine's `now()`. Calls are in the order of time for one unit, but not
/// across units. A link is named by the port that sends on it.
class Observer : public Pinned {
 public:
  // Links, in the models that move a message whole.

  /// A message's route takes this link, with so many bytes on the wire.
  virtual void on_whole_message(PortId /*link*/, Bytes /*bytes*/) {}
  /// The last byte of the message `id` leaves its NIC at `time`, which may be yet to come.
  virtual void on_whole_departure(std::uint32_t /*id*/, Time /*time*/) {}
  /// It has reached the receiving NIC.
  virtual void on_whole_arrival(std::uint32_t /*id*/) {}

  // Transfers. Within a partition, `id` names one until it is delivered, and is the `message` of its packets.

  /// A node starts a transfer of the main job between two of its own cores, or GPUs.
  virtual void on_local_transfer(Device /*device*/) {}
  /// A node gives the network a message, whose NICs are the ones that it will take.
  virtual void on_network_send(std::uint32_t /*id*/, const Message& /*message*/) {}
  /// The network is about to hand it to the receiver.
  virtual void on_network_delivery(std::uint32_t /*id*/) {}

  // The cores of the main job.

  /// A rank's program will compute from now until `end`, unless library work interrupts it.
  virtual void on_compute(RankId /*rank*/, Time /*end*/) {}
  /// A rank's core has done library work from `start` until now.
  virtual void on_library_work(RankId /*rank*/, Time /*start*/) {}
  /// That work interrupted the program's computing, which therefore ends at `end`, later by as long as the work took.
  virtual void on_compute_delayed(RankId /*rank*/, Time /*start*/, Time /*end*/) {}

  // The ranks of the main job.

  /// A rank has been through all its operations.
  virtual void on_rank_end(RankId /*rank*/) {}
  /// The last byte of a message with data has reached its rank's node, whether or not a receive waits for it.
  virtual void on_message(const Arrival& /*arrival*/) {}
  /// A rank sends a point-to-point message, perhaps within a collective. Returns whether the library should report
  /// each of its steps.
  virtual bool follows(RankId /*from*/, RankId /*to*/, const SentMessage& /*message*/) { return false; }
  virtual void on_library_step(const LibraryStep& /*step*/) {}
};

/// An observer that also sees each packet on each link, in the packet model. Those calls are by far the most frequent,
/// so other observers are spared them.
class PacketObserver : public Observer {
 public:
  /// So many bytes begin to wait for a link: a packet at a switch, or the rest of a message at a NIC.
  virtual void on_enqueue(PortId /*link*/, Bytes /*bytes*/) {}
  /// A packet of so many bytes stops waiting, and is about to be transmitted.
  virtual void on_dequeue(PortId /*link*/, Bytes /*bytes*/) {}
  /// The link is idle although something waits for it, for want of credits. That lasts until its next transmission.
  virtual void on_stall(PortId /*link*/) {}
  /// The link sends a packet from now until `end`. The header is the one that the far end will get.
  virtual void on_transmit(PortId /*link*/, const Packet& /*packet*/, Time /*end*/) {}
  /// A switch is about to transmit a packet that came in by `input`, and was ready to leave at `ready`.
  virtual void on_forward(PortId /*input*/, const Packet& /*packet*/, Time /*ready*/) {}
  /// A NIC has received a packet's tail.
  virtual void on_receive(const Packet& /*packet*/) {}
};

/// The observers of one partition. With none, which is usual, a notification costs one comparison.
class Observers {
 public:
  /// Add each before the run starts. It must outlive the run.
  void add(Observer& observer) { all_.push_back(&observer); }
  void add(PacketObserver& observer) {
    all_.push_back(&observer);
    of_packets_.push_back(&observer);
  }

  /// For a caller that has to work something out only to report it.
  [[nodiscard]] bool any() const { return !all_.empty(); }

  /// Calls a hook of every observer that has it, as in `notify<&PacketObserver::on_stall>(port)`.
  template <auto Hook, class... Arguments>
  [[gnu::always_inline]] void notify(const Arguments&... arguments) const {
    const auto& observers = with(Hook);
    if (observers.empty()) [[likely]]
      return;
    for (auto* const observer : observers) (observer->*Hook)(arguments...);
  }

  /// Asks every observer, and returns whether any follows this message.
  [[nodiscard]] bool follow(RankId from, RankId to, const SentMessage& message) const {
    bool followed = false;
    for (Observer* const observer : all_) followed = observer->follows(from, to, message) || followed;
    return followed;
  }

 private:
  template <class Hook>
  [[nodiscard]] const std::vector<Observer*>& with(Hook Observer::* /*hook*/) const {
    return all_;
  }
  template <class Hook>
  [[nodiscard]] const std::vector<PacketObserver*>& with(Hook PacketObserver::* /*hook*/) const {
    return of_packets_;
  }

  std::vector<Observer*> all_;
  std::vector<PacketObserver*> of_packets_;
};

}  // namespace fabrisim
