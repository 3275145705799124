#include "mpi_replay/formats/simgrid/translator.hpp"

#include <algorithm>
#include <bit>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::simgrid {
namespace {

/// The tracer writes this for both MPI_ANY_SOURCE and MPI_PROC_NULL.
constexpr std::int64_t no_rank = -333;

/// Where the work that follows a reduction is written, if the collective has any.
std::optional<std::size_t> flops_index(Collective kind, std::size_t ranks) {
  using enum Collective;
  if (kind == reduce_scatter) return ranks;
  return kind == reduce || kind == allreduce || kind == scan || kind == exscan ? std::optional(1) : std::nullopt;
}

}  // namespace

Action action_named(std::string_view name, TraceBuilder& builder) {
  std::string word = lower(name);
  if (word == "compute") return {Action::Kind::compute};
  if (word == "sleep") return {Action::Kind::sleep};
  if (word == "location") return {Action::Kind::ignored};
  if (word.ends_with("reducescatter")) word.insert(word.size() - 7, "_");
  const auto function = mpi_function("MPI_" + word);
  if (!function || !function->known) throw InputError("'{}' is not an action of a SimGrid trace", name);
  return {Action::Kind::call, *function, builder.call_id(function->name)};
}

void Translator::translate(const Action& action, std::span<const std::string_view> words) {
  ++actions_;
  // Old tracers wrote -1 for all but a few datatypes, and then counted bytes.
  const bool counts_bytes = std::count(words.begin(), words.end(), "-1") > 0 && !dialect_.has_tags();
  Arguments arguments(words, default_type_, Bytes(counts_bytes ? 1 : 0));
  switch (action.kind) {
    case Action::Kind::compute: add_flops(arguments.real(0)); break;
    case Action::Kind::sleep: log_.compute(from_seconds(arguments.real(0))); break;
    case Action::Kind::ignored: break;
    case Action::Kind::call:
      log_.begin_call(action.id);
      call(action.function, arguments);
      if (arguments.met_derived_type()) builder_.lose(action.id, "the format lacks the size of a derived datatype");
  }
}

void Translator::add_flops(double flops) {
  if (flops < 0) throw InputError("a count of operations cannot be negative");
  if (flops > 0) log_.add({.amount = std::bit_cast<std::int64_t>(flops), .kind = OpKind::flops});
}

void Translator::call(const MpiFunction& function, Arguments& arguments) {
  constexpr std::string_view not_held = "the format does not hold what it did";
  if (function.persistent) return;  // its MPI_Start is reported
  switch (function.kind) {
    case FunctionKind::init:
      has_initialized_ = true;
      if (arguments.size() > 0) default_type_ = Bytes(8);
      break;
    case FunctionKind::finalize: has_finalized_ = true; break;
    case FunctionKind::local:
      if (function.name == "MPI_Comm_size" && arguments.integer_or(0, 0) > builder_.ranks())
        throw InputError("the trace has only {} of these ranks; is it cut short?", builder_.ranks());
      break;
    case FunctionKind::work:
    case FunctionKind::constructor: break;
    case FunctionKind::send:
    case FunctionKind::receive: transfer(function, arguments); break;
    case FunctionKind::send_receive:
      log_.exchange(send_of(arguments.integer(1), 0, arguments.bytes(0, 4), SendMode::standard),
                    receive_of(arguments.integer(3), 0));
      break;
    case FunctionKind::wait:
    case FunctionKind::test: complete(function, arguments); break;
    case FunctionKind::collective: collective(function, arguments); break;
    default: log_.lose(function.why_not.empty() ? not_held : function.why_not, {});
  }
}

std::optional<Operation> Translator::send_of(std::int64_t to, std::int64_t tag, Bytes bytes, SendMode mode) const {
  if (to == no_rank) return std::nullopt;
  return log_.send(world_communicator, to, tag, bytes, mode);
}

Operation Translator::receive_of(std::int64_t from, std::int64_t tag) const {
  if (from < -1 && from != no_rank) throw InputError("there is no rank {}; any source is written {}", from, no_rank);
  Operation operation = log_.receive(world_communicator, from, tag);
  if (from == no_rank) operation.ambiguity = Ambiguity::wildcard_or_null;
  return operation;
}

void Translator::transfer(const MpiFunction& function, Arguments& arguments) {
  const bool has_tag = dialect_.has_tags();
  if (!has_tag && arguments.size() > 2 && (arguments.size() > 3 || arguments.integer(2) > 6))
    throw InputError("this message has a tag, but another line is of SimGrid before 3.20, which had none");
  const std::int64_t peer = arguments.integer(0);
  const std::int64_t tag = has_tag ? arguments.integer(1) : 0;
  const std::size_t count = has_tag ? 2 : 1;
  const std::int64_t me = log_.rank();
  const bool sends = function.kind == FunctionKind::send;
  if (!sends) static_cast<void>(arguments.real(count));  // unused, but it has to be there
  const Operation operation =
      sends ? send_of(peer, tag, arguments.bytes(count, count + 1), function.mode).value_or(Operation{})
            : receive_of(peer, tag);
  const Requests::Key key{sends ? me : peer, sends ? peer : me, has_tag ? tag : actions_};
  if (function.nonblocking && !has_tag) unnamed_.push_back(key);
  log_.add(operation, function.nonblocking ? requests_.open(key) : blocking);
}

std::optional<Requests::Key> Translator::request_named(const Arguments& arguments, bool ends_it) {
  if (dialect_.has_tags()) return Requests::Key{arguments.integer(0), arguments.integer(1), arguments.integer(2)};
  if (arguments.size() > 0)
    throw InputError("it names a tag, but another line is of SimGrid before 3.20, which had none");
  if (unnamed_.empty()) return std::nullopt;
  if (unnamed_.size() > 1)
    builder_.approximate("Before SimGrid 3.20 a wait does not name its request; as in SimGrid, it takes the newest.");
  const Requests::Key newest = unnamed_.back();
  if (ends_it) unnamed_.pop_back();
  return newest;
}

void Translator::complete(const MpiFunction& function, const Arguments& arguments) {
  const bool tests = function.name == "MPI_Test";
  if (function.name == "MPI_Waitall") {
    requests_.wait_for_all(arguments.integer_or(0, rank_limit));
    unnamed_.clear();
  } else if (tests || function.name == "MPI_Wait") {
    if (const auto key = request_named(arguments, !tests)) tests ? requests_.test(*key) : requests_.wait(*key);
    if (tests)
      builder_.approximate(
          "The format does not say which MPI_Test succeeded; a request's last is taken to have, unless a wait "
          "follows.");
  } else {
    log_.lose("the format does not say which requests it completed", {});
  }
}

void Translator::collective(const MpiFunction& function, Arguments& arguments) {
  if (function.nonblocking || function.collective == Collective::alltoallw ||
      function.collective == Collective::reduce_scatter_block) {
    log_.lose("the format does not define this action", {});
    return;
  }
  builder_.approximate("SimGrid's format has no communicators, so every collective is taken to involve all ranks.");
  log_.add(collective_of(function.collective, arguments));
  if (const auto index = flops_index(function.collective, builder_.ranks())) add_flops(arguments.real(*index));
}

Operation Translator::collective_of(Collective kind, Arguments& arguments) {
  using enum Collective;
  const std::size_t ranks = builder_.ranks();
  const auto root_at = [&](std::size_t index) { return arguments.integer_or(index, 0); };
  const auto uniform = [&](std::size_t count, std::size_t type, std::int64_t root = 0) {
    Operation operation = log_.collective(kind, world_communicator, arguments.bytes(count, type), root);
    if (!operation.bytes.zero()) operation.element_bytes = static_cast<std::uint16_t>(arguments.element(type).count());
    return operation;
  };
  const auto listed = [&](std::size_t first, std::size_t type, std::int64_t root = 0) {
    Operation operation = log_.collective(kind, world_communicator, {}, root);
    log_.list_sizes(operation, arguments.sizes(first, ranks, type));
    return operation;
  };
  const std::int64_t me = log_.rank();
  // In place, a rank may write 0 for the side that it does not use.
  const std::size_t side = arguments.size() > 0 && arguments.real(0) == 0 ? 1 : 0;
  switch (kind) {
    case bcast: return uniform(0, 2, root_at(1));
    case reduce: return uniform(0, 3, root_at(2));
    case allreduce:
    case scan:
    case exscan: return uniform(0, 2);
    case alltoall:
    case allgather: return uniform(side, 2 + side);
    case gather: return root_at(2) == me ? uniform(side, 3 + side, me) : uniform(0, 3, root_at(2));
    case scatter: return root_at(2) == me ? uniform(0, 3, me) : uniform(1, 4, root_at(2));
    case gatherv:
      return root_at(ranks + 1) == me ? listed(1, ranks + 3, me) : uniform(0, ranks + 2, root_at(ranks + 1));
    case scatterv:
      return root_at(ranks + 1) == me ? listed(0, ranks + 2, me) : uniform(ranks, ranks + 3, root_at(ranks + 1));
    case allgatherv: {
      const bool only_displacements = arguments.size() == 2 * ranks + 1 && ranks != 2;
      return listed(1, only_displacements ? arguments.size() : ranks + 2);
    }
    case reduce_scatter: return listed(0, ranks + 1);
    case alltoallv: {
      Operation operation = log_.collective(kind, world_communicator, {});
      log_.list_sizes(operation, arguments.sizes(1, ranks, 2 * ranks + 2),
                      arguments.sizes(ranks + 2, ranks, 2 * ranks + 3));
      return operation;
    }
    default: return log_.collective(barrier, world_communicator, {});
  }
}

void Translator::close() {
  requests_.wait_for_all(0);
  log_.close();
}

}  // namespace fabrisim::simgrid
