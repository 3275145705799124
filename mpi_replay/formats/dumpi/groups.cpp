#include "mpi_replay/formats/dumpi/groups.hpp"

#include <algorithm>

#include "sim/error.hpp"

namespace fabrisim::dumpi {
namespace {

/// The members of `group` that are in `other`, or that are not.
Group filtered(Group group, Group other, bool keep_common) {
  std::sort(other.begin(), other.end());
  std::erase_if(group,
                [&](RankId rank) { return std::binary_search(other.begin(), other.end(), rank) != keep_common; });
  return group;
}

Group named_members(const Record& record, const Group& group) {
  Group named;
  const auto add = [&](std::int64_t index) {
    if (index < 0 || index >= std::ssize(group) || named.size() == group.size()) {
      throw InputError("{} names member {} of a group of {}", record.function().name, index, group.size());
    }
    named.push_back(group[static_cast<std::size_t>(index)]);
  };
  for (const std::int64_t index : record.list("ranks")) add(index);
  for (auto ranges = record.list("ranges"); ranges.size() >= 3; ranges = ranges.subspan(3)) {
    const std::int64_t last = ranges[1];
    const std::int64_t stride = ranges[2];
    for (std::int64_t index = ranges[0]; stride > 0 ? index <= last : index >= last; index += stride) add(index);
  }
  return named;
}

}  // namespace

Group derive_group(const Record& record, const Group& first, const Group& second) {
  if (record.is("MPI_Group_intersection")) return filtered(first, second, true);
  if (record.is("MPI_Group_difference")) return filtered(first, second, false);
  if (record.is("MPI_Group_union")) {
    Group all = first;
    for (const RankId rank : filtered(second, first, false)) all.push_back(rank);
    return all;
  }
  const Group named = named_members(record, first);
  return record.function().name.ends_with("incl") ? named : filtered(first, named, false);
}

}  // namespace fabrisim::dumpi
