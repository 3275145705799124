#include "mpi_replay/scaling/roles.hpp"

#include <fmt/format.h>

#include <numeric>

#include "mpi_replay/workloads/model_file/scope.hpp"

namespace fabrisim::scaling {
namespace {

using Calls = std::map<CallerId, double>;

/// The share of one's calls whose callers the other never uses.
double share_apart(const Calls& own, const Calls& other) {
  double apart = 0;
  double all = 0;
  for (const auto& [caller, count] : own) {
    all += count;
    apart += other.contains(caller) ? 0 : count;
  }
  return all == 0 ? 0 : apart / all;
}

constexpr double unlike = 0.4;

std::vector<Role> group_ranks(const RecordedJob& job) {
  std::vector<Role> roles;
  for (RankId rank = 0; rank < job.ranks(); ++rank) {
    const Calls& own = job.calls[rank];
    const auto is_like = [&](const Role& role) {
      return std::max(share_apart(own, role.calls), share_apart(role.calls, own)) < unlike;
    };
    auto role = std::ranges::find_if(roles, is_like);
    if (role == roles.end()) role = roles.insert(role, Role());
    role->members.push_back(rank);
    for (const auto& [caller, count] : own) role->calls[caller] += count;
  }
  std::ranges::stable_sort(roles, std::greater(), [](const Role& role) { return role.members.size(); });
  return roles;
}

/// The two ends of a pipeline are no roles of their own, nor are ranks that differ only in getting no messages, nor is
/// anything past the fourth.
void absorb_odd_ranks(std::vector<Role>& roles, const std::set<CallerId>& receivers) {
  const auto sending = [&](Calls calls) {
    std::erase_if(calls, [&](const auto& entry) { return receivers.contains(entry.first); });
    return calls;
  };
  for (std::size_t index = roles.size(); index-- > 1;) {
    const Role& role = roles[index];
    const bool lacks_own_calls = role.members.size() == 1 && share_apart(role.calls, roles[0].calls) < unlike;
    const Calls own = sending(role.calls);
    const Calls usual = sending(roles[0].calls);
    const bool sends_alike = std::max(share_apart(own, usual), share_apart(usual, own)) < unlike;
    const bool only_sends = own.size() == role.calls.size() || usual.size() == roles[0].calls.size();
    if (index < 4 && !lacks_own_calls && !(sends_alike && only_sends)) continue;
    roles[0].members.insert(roles[0].members.end(), role.members.begin(), role.members.end());
    roles.erase(roles.begin() + static_cast<std::ptrdiff_t>(index));
  }
  std::ranges::sort(roles[0].members);
}

bool selects(const RoleRule& rule, const RecordedJob& job, std::uint32_t role, double value) {
  model_file::Scope scope(job.ranks());
  scope.formulas().define(rule.parameter, {value});
  model_file::Group all;
  all.size = job.ranks();
  const model_file::ByRank belongs =
      scope.by_rank({YamlTree::Kind::value, "", "", rule.formula, {}}, all, model_file::any_number);
  for (RankId rank = 0; rank < job.ranks(); ++rank) {
    if ((belongs[rank] != 0) != (job.role_of[rank] == role)) return false;
  }
  return true;
}

}  // namespace

bool assign_roles(RecordedJob& job, const RecordedJob* reference) {
  job.roles = group_ranks(job);
  absorb_odd_ranks(job.roles, job.receivers);
  if (reference != nullptr && reference->roles.size() == 1) {
    job.roles = {{std::vector<RankId>(job.ranks())}};
    std::iota(job.roles[0].members.begin(), job.roles[0].members.end(), 0);
  } else if (reference != nullptr) {
    if (job.roles.size() != reference->roles.size()) return false;
    for (auto place = job.roles.begin(); const Role& wanted : reference->roles) {
      const auto distance = [&](const Role& role) {
        return share_apart(role.calls, wanted.calls) + share_apart(wanted.calls, role.calls);
      };
      std::iter_swap(place, std::ranges::min_element(place, job.roles.end(), {}, distance));
      ++place;
    }
  }
  job.role_of.resize(job.ranks());
  job.position_of.resize(job.ranks());
  for (std::uint32_t role = 0; role < job.roles.size(); ++role) {
    for (std::uint32_t position = 0; const RankId rank : job.roles[role].members)
      std::tie(job.role_of[rank], job.position_of[rank]) = std::pair(role, position++);
  }
  return true;
}

RoleRule rule_for_role(std::span<const RecordedJob> jobs, std::uint32_t role, const std::string& name) {
  const auto size_in = [&](const RecordedJob& job) { return static_cast<double>(job.roles[role].members.size()); };
  const RecordedJob& largest = jobs.back();
  const bool is_fixed =
      jobs.size() == 1
          ? size_in(largest) == 1
          : std::ranges::all_of(jobs, [&](const RecordedJob& job) { return size_in(job) == size_in(largest); });
  const auto count = static_cast<std::uint32_t>(size_in(largest));
  const std::uint32_t common = std::gcd(count, largest.ranks());
  const std::string parameter = name + "_ranks";
  RoleRule rule{parameter,
                is_fixed ? std::to_string(count)
                         : fmt::format("max(1, round(ranks * {} / {}))", count / common, largest.ranks() / common),
                ""};
  // The first, the last, and evenly among the others: before their own group of those, or after it.
  for (const std::string_view formula :
       {"rank < {0}", "rank >= ranks - {0}", "rank * {0} % ranks < {0}", "(rank + 1) * {0} % ranks < {0}"}) {
    rule.formula = fmt::format(fmt::runtime(formula), parameter);
    rule.is_exact = selects(rule, largest, role, count);
    if (rule.is_exact) break;
  }
  return rule;
}

}  // namespace fabrisim::scaling
