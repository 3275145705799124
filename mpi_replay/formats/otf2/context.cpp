#include "mpi_replay/formats/otf2/context.hpp"

#include <algorithm>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::otf2 {

Context::Context(const Definitions& definitions, TraceBuilder& builder) : definitions_(definitions), builder_(builder) {
  if (const auto* const ours =
          std::find(recorder::our_creators.begin(), recorder::our_creators.end(), definitions.creator);
      ours != recorder::our_creators.end()) {
    our_format_ = static_cast<int>(ours - recorder::our_creators.begin()) + 1;
  } else if (definitions.creator.starts_with("fabrisim recording")) {
    throw InputError("this is a `{}`, which needs a later release of fabrisim", definitions.creator);
  }
  if (our_format_ >= 2) builder.note_operators_and_datatypes();
  for (const auto& [id, name] : definitions.regions) {
    by_eztrace_ = by_eztrace_ || name.starts_with("EZTrace");
    if (name == recorder::threads_remark) builder.note_threads();
    if (const std::string_view remark = recorder::load_remark; name.starts_with(remark))
      builder.note_ranks_per_core(to_real(name.substr(remark.size())).value_or(0));
    if (name == recorder::nccl_remark)
      builder.lose(builder.call_id("NCCL"), "the program had loaded NCCL or RCCL, whose traffic is not recorded");
    if (name == recorder::cpu_clock_remark)
      builder.approximate(
          "The trace has CPU times, which leave out sleep and waiting for files. Its recorded run time is no reference "
          "for the replay's.");
    if (name == recorder::oversubscribed_remark)
      builder.approximate(std::string("More ranks than cores ") + recorder::stretched_times);
    if (name == recorder::crowded_remark)
      builder.approximate(std::string("More busy threads than cores ") + recorder::stretched_times);
    if (name == recorder::workers_remark)
      builder.approximate(
          "Each thread is taken to have a core: between two calls, a rank computes for as long as its busiest thread "
          "did. Threads that take turns, other than at a pthread join or barrier, count as working at once.");
    if (const auto traits = mpi_function(name)) by_region_[id] = &function_named(*traits);
  }
}

Function* Context::function_of(std::uint32_t region) {
  const auto found = by_region_.find(region);
  return found == by_region_.end() ? nullptr : found->second;
}

SiteId Context::site_of(std::uint32_t region, std::optional<std::uint32_t> around) {
  if (!by_us() && !around) return 0;
  const std::uint32_t id = by_us() ? region : *around;
  if (const auto known = sites_.find(id); known != sites_.end()) return known->second;
  const auto& names = by_us() ? definitions_.region_descriptions : definitions_.regions;
  return sites_[id] = names.contains(id) ? builder_.site_id(names.at(id)) : 0;
}

Function& Context::function_named(const MpiFunction& traits) {
  return functions_.try_emplace(traits.name, Function{traits, builder_.call_id(traits.name)}).first->second;
}

CommunicatorId Context::communicator(std::uint32_t reference, RankId rank) {
  if (const auto known = communicators_.find(reference); known != communicators_.end()) return known->second;
  const auto found = definitions_.communicators.find(reference);
  if (found == definitions_.communicators.end()) throw InputError("communicator {} is not defined", reference);
  const auto& groups = found->second;
  if (groups.front()->is_self) return builder_.self_communicator(rank);
  const std::vector<RankId>& members = groups.front()->members;
  // The first that is used with all ranks in order stands for the world; any later one is a duplicate.
  const bool like_world =
      groups.size() == 1 && members.size() == builder_.ranks() && std::is_sorted(members.begin(), members.end());
  if (like_world && !std::exchange(world_taken_, true)) return communicators_[reference] = world_communicator;
  const std::vector<RankId> none;
  return communicators_[reference] = builder_.add_communicator(
             Communicator::between(groups.front()->members, groups.size() > 1 ? groups.back()->members : none));
}

std::int64_t Context::peer_of(const Record& record, RankId rank) {
  constexpr std::uint32_t first_special_root = 0xfffffffd;
  if (record.peer >= first_special_root) return -1;
  const CommunicatorId id = communicator(record.subject, rank);
  if (!definitions_.communicators.at(record.subject).front()->global_peers) return record.peer;
  const Communicator& members = builder_.communicator(id);
  const std::uint32_t position = builder_.position_in(id, record.peer);
  return position - local_group(members.size(), members.split(), position).first;
}

void Context::lose_undescribed_functions() {
  for (const auto& [name, function] : functions_) {
    if (function.bare == 0 || function.described > 0 || by_us()) continue;
    builder_.lose(function.id, "the tracer recorded none of its messages", function.bare);
  }
}

}  // namespace fabrisim::otf2
