#include "mpi_replay/formats/simgrid/arguments.hpp"

#include <array>
#include <cmath>

#include "mpi_replay/trace/rank_log.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::simgrid {
namespace {

/// By SimGrid 3.32's datatype code, on x86-64.
constexpr auto type_sizes = std::to_array({8, 4,  1, 2,  8,  4, 1,  8,  1, 1,  2,  4,  8,  8,  16, 4, 1,  1,  2, 4,
                                           8, 1,  2, 4,  8,  8, 16, 32, 8, 8,  8,  16, 16, 8,  8,  8, 16, 16, 4, 4,
                                           8, 16, 8, 16, 16, 4, 2,  4,  8, 16, 32, 1,  8,  16, 32, 0, 0,  1,  8, 8});
static_assert(type_sizes.size() == 60);

}  // namespace

double Arguments::real(std::size_t index) const {
  if (index >= size())
    throw InputError("the action needs at least {}", counted(static_cast<std::int64_t>(index) + 1, "argument"));
  if (const auto number = to_real(words_[index])) return *number;
  const bool comma = words_[index].find(',') != std::string_view::npos;
  throw InputError("'{}' is not a number{}", words_[index], comma ? "; use a decimal point and no separators" : "");
}

std::int64_t Arguments::integer(std::size_t index) const {
  if (const auto exact = index < size() ? to_integer(words_[index]) : std::nullopt) return *exact;
  const double number = real(index);
  if (std::abs(number) > 0x1p62) throw InputError("{} is past the limit of a count", words_[index]);
  return static_cast<std::int64_t>(number);
}

Bytes Arguments::element(std::size_t index) {
  if (index >= size()) return default_type_;
  const std::int64_t code = integer(index);
  if (code < -1 || code >= std::ssize(type_sizes)) throw InputError("{} is not a SimGrid datatype code", code);
  met_derived_type_ = met_derived_type_ || (code == -1 && derived_type_.zero());
  return code == -1 ? derived_type_ : Bytes(type_sizes[static_cast<std::size_t>(code)]);
}

Bytes Arguments::bytes(std::size_t count_index, std::size_t type_index) {
  const std::int64_t count = integer(count_index);
  return count == 0 ? Bytes() : message_size(count, element(type_index));
}

std::vector<Bytes> Arguments::sizes(std::size_t first_index, std::size_t count, std::size_t type_index) {
  if (first_index + count > size()) {
    throw InputError(
        "the action needs a count for each of {} ranks; was it made on a smaller communicator, which "
        "this format cannot hold?",
        count);
  }
  std::vector<Bytes> result;
  result.reserve(count);
  for (std::size_t i = 0; i < count; ++i) result.push_back(bytes(first_index + i, type_index));
  return result;
}

}  // namespace fabrisim::simgrid
