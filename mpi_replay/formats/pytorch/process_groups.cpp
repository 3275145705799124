#include "mpi_replay/formats/pytorch/process_groups.hpp"

#include <utility>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::pytorch {

std::uint32_t rank_number(std::string_view text, std::string_view what) {
  const auto number = to_integer(text);
  if (!number || *number < 0 || *number > world_limit)
    throw InputError("{} is '{:.30}'; expected a whole number up to the limit of {}", what, text,
                     with_commas(world_limit));
  return static_cast<std::uint32_t>(*number);
}

void GroupListReader::open(int depth, std::string_view key) { in_members_ = depth == 2 && key == "ranks"; }

void GroupListReader::close(int depth) {
  in_members_ = false;
  if (depth != 1 || group_.name.empty()) return;
  constexpr std::size_t group_limit = 65'536;
  if (groups_.size() == group_limit) throw InputError("past the limit of 65,536 process groups");
  groups_.push_back(std::exchange(group_, {}));
}

void GroupListReader::value(int depth, std::string_view key, std::string_view text) {
  if (in_members_) {
    if (std::ssize(group_.members) == world_limit)
      throw InputError("a process group is past the limit of {} ranks", with_commas(world_limit));
    group_.members.push_back(rank_number(text, "a process group's rank"));
  }
  if (depth != 2) return;
  if (key == "pg_name") group_.name = text;
  if (key == "pg_size" || key == "group_size") group_.size = rank_number(text, key);
}

}  // namespace fabrisim::pytorch
