#include "protocols/mpi/mpi_library.hpp"

#include "protocols/mpi/collective_runner.hpp"
#include "protocols/mpi/one_sided.hpp"
#include "protocols/mpi/point_to_point.hpp"

namespace fabrisim {
namespace {

/// Hands each call to the protocol that serves it. Collectives are built on point-to-point messages.
class MpiLibrary final : public CommunicationLibrary {
 public:
  MpiLibrary(Context& context, Nodes& nodes, MessageCounter& counter, const Library& profile, MpiUsage usage)
      : job_{context,
             profile,
             nodes.placement(),
             context.engine,
             nodes,
             nodes.cores(),
             counter,
             profile.thread_multiple || usage.threads ? profile.lock_overhead : Time(),
             usage.repeats},
        point_to_point_(job_, usage.wildcards),
        collectives_(job_, point_to_point_),
        one_sided_(job_) {}

  void send(const Send& send, Callback done) override { point_to_point_.send(send, done); }
  void receive(const MatchKey& key, Buffer buffer, Callback done) override {
    point_to_point_.receive(key, buffer, done);
  }
  void probe(const MatchKey& key, Callback done) override { point_to_point_.probe(key, done); }
  void one_sided(const Access& access, Callback done) override { one_sided_.start(access, done); }
  void collective(const Communicator& communicator, CommunicatorId id, CollectiveCall&& call, Callback done) override {
    collectives_.start(communicator, id, std::move(call), done);
  }

  [[nodiscard]] double collectives_share_done() const override { return collectives_.share_done(); }
  [[nodiscard]] QueuePeaks queue_peaks(RankId rank) const override { return point_to_point_.peaks(rank); }
  std::uint32_t take_longest_queue() override { return point_to_point_.take_longest_queue(); }
  [[nodiscard]] std::vector<Unfinished> unfinished() const override {
    std::vector<Unfinished> all = point_to_point_.unfinished();
    for (Unfinished& request : all) {
      if (is_collective_context(request.key.context_id) && !is_internal_tag(request.key.tag))
        request.done = collectives_.completion_of(request.done);
    }
    return all;
  }
  [[nodiscard]] std::vector<Unfinished> unreceived() const override { return point_to_point_.unreceived(); }
  [[nodiscard]] bool passed_over_forced_algorithm(Collective kind) const override {
    return collectives_.passed_over_forced(kind);
  }

 private:
  JobContext job_;
  PointToPoint point_to_point_;
  CollectiveRunner collectives_;
  OneSided one_sided_;
};

}  // namespace

std::unique_ptr<CommunicationLibrary> make_mpi_library(Context& context, Nodes& nodes, MessageCounter& counter,
                                                       const Library& profile, MpiUsage usage) {
  return std::make_unique<MpiLibrary>(context, nodes, counter, profile, usage);
}

}  // namespace fabrisim
