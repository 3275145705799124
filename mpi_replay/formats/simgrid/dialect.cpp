#include "mpi_replay/formats/simgrid/dialect.hpp"

#include <algorithm>
#include <array>

#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim::simgrid {
namespace {

/// Version 3.20 put these in lower case.
constexpr auto old_names =
    std::to_array<std::string_view>({"Isend", "Irecv", "waitAll", "allReduce", "allToAll", "allToAllV", "allGather",
                                     "allGatherV", "gatherV", "scatterV", "reduceScatter"});
constexpr auto message_names =
    std::to_array<std::string_view>({"send", "isend", "ssend", "issend", "bsend", "ibsend", "recv", "irecv"});

}  // namespace

std::optional<bool> Dialect::examine(std::span<const std::string_view> words) {
  if (words.size() < 2) return std::nullopt;
  has_old_names_ = has_old_names_ || std::count(old_names.begin(), old_names.end(), words[1]) > 0;
  const std::string name = lower(words[1]);
  const auto arguments = words.subspan(2);
  if (name == "wait" || name == "test") return !arguments.empty();
  if (arguments.size() < 2 || std::count(message_names.begin(), message_names.end(), name) == 0) return std::nullopt;
  if (arguments.size() != 3) return arguments.size() > 3;
  constexpr std::int64_t last_old_datatype = 6;
  const auto last = to_integer(arguments[2]);
  if (!last || *last > last_old_datatype) return true;
  largest_ = std::max(largest_, to_real(arguments[1]).value_or(0));
  return std::nullopt;
}

bool Dialect::find_out() {
  std::vector<std::string_view> words;
  for (const std::filesystem::path& file : files_) {
    for (LineReader lines(file); lines.next();) {
      split_into(words, lines.line(), " \t");
      if (const auto shown = examine(words)) return *shown;
    }
  }
  if (has_old_names_ || largest_ == 0) return !has_old_names_;
  // Later tracers write four numbers. So this is an old trace, or a hand-written one whose messages are all tiny.
  const bool has_tags = largest_ < 100;
  builder_.approximate(fmt::format(
      "The messages fit SimGrid's format both before and since 3.20, and are read as {}. Four numbers, as in `send "
      "PEER TAG COUNT DATATYPE`, leave no doubt.",
      has_tags ? "peer, tag and count" : "peer, count and datatype"));
  return has_tags;
}

}  // namespace fabrisim::simgrid
