#pragma once

#include <string>
#include <vector>

#include "protocols/calls.hpp"
#include "protocols/communicator.hpp"
#include "protocols/message_statistics.hpp"
#include "sim/engine/callback.hpp"
#include "sim/pinned.hpp"

namespace fabrisim {

enum class Collective : std::uint8_t;
struct CollectiveCall;

/// A send or receive that has not completed, or a message that has not been received.
struct Unfinished {
  MatchKey key;
  Bytes bytes;
  bool is_send = false;
  /// It waits only because it is larger than the eager limit.
  bool over_eager_limit = false;
  /// The `done` of the call that it holds up, which may be a collective.
  Callback done;
};

/// Turns the calls of a job's ranks into transfers and tasks for its Nodes. It is all that the interpreter knows of a
/// library; MpiLibrary and CclLibrary implement it. One object serves the ranks of one partition of the run.
///
/// Each call is made from a task of the rank's core, and only starts the operation. `done` is called as a later task of
/// that core, and never from within the call. So blocking is the caller's affair, and a rank may have many under way.
class CommunicationLibrary : public Pinned {
 public:
  /// Done when the buffer may be used again.
  virtual void send(const Send& send, Callback done) = 0;
  virtual void receive(const MatchKey& key, Buffer buffer, Callback done) = 0;
  /// Waits for a message that fits, and leaves it for a receive.
  virtual void probe(const MatchKey& key, Callback done) = 0;
  /// A call that moves data is done when its buffer may be used again.
  virtual void one_sided(const Access& access, Callback done) = 0;
  /// The communicator must outlive the run.
  virtual void collective(const Communicator& communicator, CommunicatorId id, CollectiveCall&& call,
                          Callback done) = 0;

  /// For the progress meter: an estimate, from 0 to 1, of how far the running collectives have come.
  [[nodiscard]] virtual double collectives_share_done() const = 0;
  /// Its own, which Nodes does not know of. Only the sum over all partitions means anything.
  [[nodiscard]] virtual std::int64_t events_in_flight() const { return 0; }

  // For the result, or the report of a deadlock. Lists are in no particular order.

  [[nodiscard]] virtual QueuePeaks queue_peaks(RankId rank) const = 0;
  /// The most messages that have waited in one rank's unexpected queue since the last call.
  virtual std::uint32_t take_longest_queue() { return 0; }
  /// The sends and receives that have not completed, those inside collectives too.
  [[nodiscard]] virtual std::vector<Unfinished> unfinished() const = 0;
  /// The messages that have arrived, and that no receive has matched.
  [[nodiscard]] virtual std::vector<Unfinished> unreceived() const = 0;
  /// Whether some call of this kind could not use the algorithm that the user forced.
  [[nodiscard]] virtual bool passed_over_forced_algorithm(Collective kind) const = 0;
  /// Sentences on where it departed from what the program asked.
  [[nodiscard]] virtual std::vector<std::string> approximations() const { return {}; }
};

}  // namespace fabrisim
