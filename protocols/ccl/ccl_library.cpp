#include "protocols/ccl/ccl_library.hpp"

#include <fmt/format.h>

#include <set>

#include "protocols/ccl/algorithms.hpp"
#include "protocols/ccl/exchanges.hpp"
#include "protocols/ccl/kernel_runner.hpp"
#include "protocols/ccl/sampling.hpp"
#include "protocols/ccl/tuning_model.hpp"

namespace fabrisim {
namespace {

// What a run says about its calls.
constexpr std::string_view on_sample =
    "An alltoall's bytes go to a sample of each GPU's peers, so traffic by pair and on links between switches is a "
    "sample's; --model packet has all pairs.";
constexpr std::string_view on_ragged_nodes =
    "Some nodes have fewer of a communicator's GPUs than others, so its rings and trees use only as many NICs of each "
    "as "
    "those have; whole nodes would be quicker.";
constexpr std::string_view on_tuner_rows =
    "Some rows of the tuner file name what the job's hardware lacks or its variables exclude, so NCCL passes over "
    "them.";
constexpr std::string_view on_slow_ll =
    "NCCL's tuning model takes LL for some calls that its proxies then hold to ccl.ll.network_bandwidth a channel; "
    "NCCL_PROTO=Simple or a tuner file may be quicker.";
constexpr std::string_view on_idle_collnet =
    "CollNet is on, but some calls do not use the switches: they stay within a domain, have no such algorithm, or "
    "NCCL takes another.";
constexpr std::string_view on_sends =
    "NCCL_ALGO and NCCL_PROTO have no effect on sends, alltoalls, gathers and scatters.";

bool reduces_in_fabric(const CclLayout& layout, CclAlgorithm algorithm) {
  using enum CclAlgorithm;
  return layout.rails > 0 && (algorithm == collnet_chain || algorithm == collnet_direct || algorithm == nvls);
}

bool is_exchange(Collective kind) {
  using enum Collective;
  return (kind >= gather && kind <= scatterv) || (kind >= alltoall && kind <= alltoallw);
}

/// A program's uneven reduce-scatter or allgather is not NCCL's, nor is a call on the host's buffers.
bool is_for_ccl(const CollectiveCall& call) {
  if (call.split != 0 || call.user_operator || !call.buffer.on_gpu) return false;
  const auto differs = [&](Bytes block) { return block != call.sizes.front(); };
  return is_exchange(call.kind) || (call.kind != Collective::scan && call.kind != Collective::exscan &&
                                    std::ranges::none_of(call.sizes, differs));
}

/// As one of `ccl_collectives`, with its whole buffer. Frameworks make a barrier of an allreduce of one number.
std::pair<Collective, Bytes> as_ccl_collective(const CollectiveCall& call) {
  using enum Collective;
  if (call.kind == barrier) return {allreduce, Bytes(4)};
  if (call.kind == allgather || call.kind == allgatherv) return {allgather, call.total()};
  if (call.kind == reduce_scatter || call.kind == reduce_scatter_block) return {reduce_scatter_block, call.total()};
  return {call.kind, call.bytes};
}

class CclLibrary final : public CommunicationLibrary {
 public:
  CclLibrary(Context& context, Nodes& nodes, MessageCounter& counter, const CclProfile& profile,
             std::unique_ptr<CommunicationLibrary> mpi, bool takes_sends)
      : machine_(context.machine),
        nodes_(nodes),
        profile_(profile),
        mpi_(std::move(mpi)),
        takes_sends_(takes_sends),
        runner_(context, nodes, profile, counter) {}

  void send(const Send& send, Callback done) override {
    if (!takes(send.key)) {
      mpi_->send(send, done);
      return;
    }
    remark_on_sends();
    Pair& pair = pair_of(send.key);
    if (std::exchange(pair.bytes, send.bytes) != send.bytes || !pair.kernel)
      pair.kernel = std::make_shared<const CclKernel>(ccl_send_kernel(*pair.layout, send.bytes));
    const bool is_buffered = send.mode == SendMode::buffered ||
                             (send.mode == SendMode::standard && send.bytes <= ccl_send_buffer(*pair.layout));
    runner_.launch({queue_of(send.key),
                    send.key.source,
                    send.key.source,
                    2,
                    0,
                    pair.kernel,
                    {},
                    {send.key, send.bytes, true, false, done},
                    is_buffered});
  }

  void receive(const MatchKey& key, Buffer buffer, Callback done) override {
    if (takes(key)) {
      runner_.launch({queue_of(key), key.receiver, key.source, 2, 0, idle_, {}, {key, {}, false, false, done}});
    } else {
      mpi_->receive(key, buffer, done);
    }
  }

  void probe(const MatchKey& key, Callback done) override { mpi_->probe(key, done); }

  void one_sided(const Access& access, Callback done) override {
    left_to_mpi_.insert("one-sided calls");
    mpi_->one_sided(access, done);
  }

  void collective(const Communicator& communicator, CommunicatorId id, CollectiveCall&& call, Callback done) override {
    if (!is_for_ccl(call)) {
      if (call.buffer.on_gpu) left_to_mpi_.insert(fmt::format("some calls of {}", name_of(call.kind)));
      mpi_->collective(communicator, id, std::move(call), done);
      return;
    }
    Group& group = group_of(communicator, id);
    const bool is_uniform = !has_sizes_by_pair(call.kind) && !has_sizes_by_rank(call.kind);
    const std::uint64_t signature = hash_of(call.kind, call.root, is_uniform ? call.bytes.count() : 0);
    std::shared_ptr<const CclKernel> own;
    std::shared_ptr<const CclKernel>& kernel = is_uniform ? group.kernel_for(signature, call.me) : own;
    if (!kernel) kernel = std::make_shared<const CclKernel>(kernel_of(group, call));
    const RankId rank = group.layout.members[call.me];
    runner_.launch({hash_of(collective_context(id)),
                    rank,
                    group.layout.members[0],
                    call.size,
                    signature,
                    kernel,
                    group.switches,
                    {{rank, rank, collective_context(id)}, call.bytes, false, false, done}});
  }

  [[nodiscard]] double collectives_share_done() const override { return mpi_->collectives_share_done(); }
  [[nodiscard]] std::int64_t events_in_flight() const override { return runner_.notices_in_flight(); }
  [[nodiscard]] QueuePeaks queue_peaks(RankId rank) const override { return mpi_->queue_peaks(rank); }
  std::uint32_t take_longest_queue() override { return mpi_->take_longest_queue(); }

  [[nodiscard]] std::vector<Unfinished> unfinished() const override {
    std::vector<Unfinished> all = mpi_->unfinished();
    for (const KernelRunner::Launch* const launch : runner_.running()) {
      if (launch->call.key.source != launch->call.key.receiver && launch->call.done) all.push_back(launch->call);
    }
    return all;
  }

  [[nodiscard]] std::vector<Unfinished> unreceived() const override {
    std::vector<Unfinished> all = mpi_->unreceived();
    for (const KernelRunner::Launch* const launch : runner_.running()) {
      if (launch->call.is_send) all.push_back(launch->call);
    }
    all.insert(all.end(), runner_.disagreements().begin(), runner_.disagreements().end());
    return all;
  }

  [[nodiscard]] bool passed_over_forced_algorithm(Collective kind) const override {
    return overruled_.contains(kind) || mpi_->passed_over_forced_algorithm(kind);
  }

  [[nodiscard]] std::vector<std::string> approximations() const override {
    std::vector<std::string> sentences(remarks_.begin(), remarks_.end());
    for (const std::string& calls : left_to_mpi_)
      sentences.push_back(fmt::format("NCCL cannot make {}, so MPI does.", calls));
    return sentences;
  }

 private:
  /// A communicator. Programs repeat their calls, so it keeps the kernels of the latest few.
  struct Group {
    static constexpr std::size_t most_kept = 16;
    CclLayout layout;
    std::vector<Offload::Group> switches{};
    std::optional<bool> fits{};
    std::vector<std::pair<std::uint64_t, std::vector<std::shared_ptr<const CclKernel>>>> kept{};

    bool sample_fits() {
      if (!fits) fits = sample_fits_fabric(layout);
      return *fits;
    }

    std::shared_ptr<const CclKernel>& kernel_for(std::uint64_t signature, std::uint32_t position) {
      for (auto& [known, kernels] : kept) {
        if (known == signature) return kernels[position];
      }
      if (kept.size() == most_kept) kept.erase(kept.begin());
      return kept.emplace_back(signature, layout.size()).second[position];
    }
  };
  /// A sender and its receiver, with the kernel of their latest send.
  struct Pair {
    std::unique_ptr<const CclLayout> layout;
    Bytes bytes;
    std::shared_ptr<const CclKernel> kernel;
  };

  static std::uint64_t queue_of(const MatchKey& key) {
    return hash_of(pack(key.source, key.receiver), pack(key.context_id, static_cast<std::uint32_t>(key.tag)));
  }

  bool takes(const MatchKey& key) {
    if (!takes_sends_) left_to_mpi_.insert("the sends of a program that has wildcards or probes, or lacks receives");
    return takes_sends_ && key.source != key.receiver && !is_collective_context(key.context_id);
  }

  Pair& pair_of(const MatchKey& key) {
    Pair& pair = pairs_[pack(key.source, key.receiver)];
    if (!pair.layout)
      pair.layout = std::make_unique<const CclLayout>(machine_, profile_, nodes_.placement(),
                                                      std::vector{key.source, key.receiver});
    return pair;
  }

  Group& group_of(const Communicator& communicator, CommunicatorId id) {
    groups_.resize(std::max<std::size_t>(groups_.size(), id + 1));
    if (groups_[id]) return *groups_[id];
    groups_[id] = std::make_unique<Group>(Group{{machine_, profile_, nodes_.placement(), communicator.members()}});
    return *groups_[id];
  }

  CclKernel kernel_of(Group& group, const CollectiveCall& call) {
    const CclLayout& layout = group.layout;
    if (call.size == 1) return {};
    if (is_exchange(call.kind)) return exchange_kernel(group, call);
    const auto [kind, bytes] = as_ccl_collective(call);
    if (bytes.zero()) return {};
    const CclDecision decision = choose_ccl_algorithm(layout, kind, bytes);
    if (decision.is_overruled) overruled_.insert(call.kind);
    remark_if(layout.is_ragged, on_ragged_nodes);
    remark_if(decision.passes_over_rule, on_tuner_rows);
    remark_if(decision.overrates_ll, on_slow_ll);
    remark_if(profile_.collnet && !reduces_in_fabric(layout, decision.choice.algorithm), on_idle_collnet);
    CclKernel kernel = ccl_collective_kernel(layout, kind, bytes, call.root, decision.choice, call.me);
    if (!kernel.to_switches.empty() && group.switches.empty()) group.switches = switch_trees(layout);
    return kernel;
  }

  CclKernel exchange_kernel(Group& group, const CollectiveCall& call) {
    const CclLayout& layout = group.layout;
    remark_on_sends();
    CclKernel kernel = ccl_exchange_kernel(layout, call, machine_.model != NetworkModel::packet);
    // In the analytic model no flows meet.
    if (kernel.is_sampled && machine_.model != NetworkModel::analytic &&
        !(hides_collisions(layout, kernel) && group.sample_fits()))
      return ccl_exchange_kernel(layout, call, false);
    remark_if(kernel.is_sampled, on_sample);
    return kernel;
  }

  /// By rail. A GPU that brings several NICs has a rail on each.
  std::vector<Offload::Group> switch_trees(const CclLayout& layout) {
    std::vector<Offload::Group> trees;
    std::vector<RankId> heads(layout.domains.nodes());
    for (std::uint32_t rail = 0; rail < layout.rails; ++rail) {
      for (std::uint32_t domain = 0; domain < heads.size(); ++domain)
        heads[domain] = layout.members[layout.end_of(domain, rail).position];
      const auto [position, nic] = layout.end_of(0, rail);
      const RankSlot& slot = layout.slot_of(position);
      const std::uint32_t nics = machine_.wiring().nics_of(slot.node);
      trees.push_back(nodes_.switch_tree(heads).on_one_nic((nic + nics - slot.nic) % nics));
    }
    return trees;
  }

  void remark_if(bool applies, std::string_view sentence) {
    if (applies) remarks_.insert(sentence);
  }
  void remark_on_sends() {
    const auto excludes = [](const auto& allowed, std::size_t choices) {
      return std::ranges::any_of(allowed, [&](std::uint32_t bits) { return bits != (1U << choices) - 1; });
    };
    remark_if(excludes(profile_.algorithms, ccl_algorithm_names.size()) ||
                  excludes(profile_.protocols_allowed, ccl_protocol_names.size()),
              on_sends);
    remark_if(profile_.collnet, on_idle_collnet);
  }

  const Machine& machine_;
  Nodes& nodes_;
  const CclProfile& profile_;
  std::unique_ptr<CommunicationLibrary> mpi_;
  bool takes_sends_;
  KernelRunner runner_;
  /// A receiver's: the sender's kernel has the whole message.
  std::shared_ptr<const CclKernel> idle_ = std::make_shared<const CclKernel>();
  std::vector<std::unique_ptr<Group>> groups_;  // by CommunicatorId
  HashMap<Pair> pairs_;
  std::set<Collective> overruled_;
  std::set<std::string> left_to_mpi_;
  std::set<std::string_view> remarks_;
};

}  // namespace

std::unique_ptr<CommunicationLibrary> make_ccl_library(Context& context, Nodes& nodes, MessageCounter& counter,
                                                       const CclProfile& profile,
                                                       std::unique_ptr<CommunicationLibrary> mpi, bool takes_sends) {
  return std::make_unique<CclLibrary>(context, nodes, counter, profile, std::move(mpi), takes_sends);
}

}  // namespace fabrisim
