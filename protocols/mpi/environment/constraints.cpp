#include "protocols/mpi/environment/constraints.hpp"

#include <algorithm>

#include "protocols/mpi/environment/profile_entry.hpp"
#include "sim/text.hpp"

namespace fabrisim {

std::int64_t Constraint::needed(const VariableSizes& sizes) const {
  std::int64_t total = 0;
  for (const std::string& name : sum) total += sizes.at(name);
  return times * total + spare;
}

std::string Constraint::enforce(VariableSizes& sizes, const VariableSizes& defaults) const {
  const std::int64_t least = needed(sizes);
  std::int64_t& room = sizes.at(within);
  if (least <= room) return "";
  std::vector<std::string> terms;
  terms.reserve(sum.size());
  for (const std::string& name : sum) terms.push_back(fmt::format("{}={}", name, sizes.at(name)));
  const std::string fault =
      fmt::format("with {}, {} must be at least {} but is {}", join(terms, " and "), within, least, room);
  std::int64_t& first = sizes.at(sum.front());
  switch (otherwise) {
    case Otherwise::lower: first = std::max<std::int64_t>(first - divide_up(least - room, times), 0); break;
    case Otherwise::reset: first = defaults.at(sum.front()); break;
    case Otherwise::zero: first = 0; break;
    case Otherwise::raise: room = least; return fault + ", so the library raises it";
    case Otherwise::split: return fault + ", so the library sends larger eager messages in pieces";
    case Otherwise::fail: throw InputError("{}, so MPI_Init fails; raise it too", fault);
  }
  return fmt::format("{}, so the library takes {} as {}", fault, sum.front(), first);
}

std::vector<Constraint> read_constraints(Settings& profile, const std::vector<std::string>& known) {
  std::vector<Constraint> all;
  for (const std::string& name : profile.names_in("constraints")) {
    ProfileEntry entry(profile, "constraints." + name);
    Constraint constraint{profile.texts(entry.field("of")),
                          entry.number("times", 1, {1, 1e6}),
                          entry.number("spare"),
                          entry.number("margin"),
                          profile.text(entry.field("within")),
                          static_cast<Constraint::Otherwise>(profile.choice(
                              entry.field("otherwise"), {"lower", "default", "zero", "raise", "split", "fail"}))};
    if (constraint.sum.empty()) profile.refuse(entry.field("of").key, "name a variable");
    for (const char* const field : {"of", "within"}) {
      for (const std::string& variable : entry.list(field)) {
        if (std::find(known.begin(), known.end(), variable) == known.end())
          profile.refuse(entry.field(field).key, fmt::format("{} is not one of the profile's sizes", variable));
      }
    }
    all.push_back(std::move(constraint));
  }
  take_section(profile, "constraints");
  std::stable_sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.otherwise < b.otherwise; });
  return all;
}

}  // namespace fabrisim
