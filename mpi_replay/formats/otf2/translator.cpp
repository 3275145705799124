#include "mpi_replay/formats/otf2/translator.hpp"

#include <algorithm>

#include "mpi_replay/formats/otf2/collective_sizes.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::otf2 {
namespace {

using recorder::Detail;

constexpr std::string_view no_details = "the trace has the call but not its traffic";

std::int64_t signed_size(std::uint64_t bytes) {
  if (bytes >> 62U != 0) throw InputError("a size of {} bytes is past the limit", bytes);
  return static_cast<std::int64_t>(bytes);
}

/// A neighbourhood collective's messages are not the program's own. Their tags lie above those of windows.
Operation in_context(Operation operation, bool in_neighbourhood) {
  operation.internal = in_neighbourhood;
  if (in_neighbourhood) operation.tag = internal_tag((1U << 25U) + static_cast<std::uint32_t>(operation.tag));
  return operation;
}

bool is_detail(const Record& record, Detail detail) {
  return record.kind == Kind::parameter && record.subject == static_cast<std::uint32_t>(detail);
}

bool splits(const MpiFunction& function) {
  return function.name.starts_with("MPI_Comm_split") || function.name == "MPI_Cart_sub";
}

bool is_partitioned(const MpiFunction& function) {
  return function.name.starts_with("MPI_Pready") || function.name == "MPI_Psend_init" ||
         function.name == "MPI_Precv_init";
}

/// Whether a call that holds the start of a request is really a blocking one, which another thread's call overlapped.
bool is_overlapped(const MpiFunction& function) {
  return !function.nonblocking && function.kind != FunctionKind::start && !is_partitioned(function) &&
         !function.name.starts_with("MPI_Comm_idup");
}

}  // namespace

void Translator::translate(const Call& call) {
  log_.begin_call(call.function->id, call.site);
  log_.note_duration(call.function->traits.kind, call.duration);
  const MpiFunction& traits = call.function->traits;
  const auto& records = call.records;
  if (std::any_of(records.begin(), records.end(), [](auto& record) { return is_detail(record, Detail::unrecorded); })) {
    log_.lose("the recorder cannot record its traffic", call.duration);
    return;
  }
  next_ = {};
  in_neighbourhood_ = lower(traits.name).find("neighbor_") != std::string::npos;
  const bool is_transfer = std::any_of(records.begin(), records.end(), [](const Record& record) {
    return record.kind != Kind::collective || otf2::collective_of(record.operation);
  });
  if (traits.kind == FunctionKind::file || (!is_transfer && traits.kind != FunctionKind::constructor) ||
      records.empty()) {
    translate_bare(call);
    return;
  }
  ++call.function->described;
  if (translate_exchange(call)) return;
  for (const Record& record : records) translate_record(call, record);
}

/// False unless the call holds one blocking send and one blocking receive.
bool Translator::translate_exchange(const Call& call) {
  const auto count = [&](Kind kind) {
    return std::count_if(call.records.begin(), call.records.end(),
                         [&](const Record& record) { return record.kind == kind; });
  };
  if (count(Kind::send) != 1 || count(Kind::receive) != 1 || count(Kind::parameter) + 2 != std::ssize(call.records))
    return false;
  Operation send;
  Operation receive;
  for (const Record& record : call.records) {
    if (record.kind == Kind::parameter) {
      note_parameter(call, record);
      continue;
    }
    record.kind == Kind::send ? send = send_of(call, record) : receive = receive_of(record);
    next_ = {};
  }
  log_.exchange(send, receive);
  return true;
}

void Translator::fail_poll(const Call& call) {
  // Format 1 has one call for the rest of a run, and no count.
  if (context_.our_format() == 1 && log_.follows_failed_poll()) {
    const std::int64_t most = call.gap.count() / nanoseconds(PollRun::resolution_ns).count();
    log_.fail_polls(call.gap, static_cast<std::uint32_t>(std::clamp<std::int64_t>(most, 1, recorder::nobody)));
  } else {
    log_.fail_poll(call.gap);
  }
}

void Translator::bare_probe(const Call& call) {
  if (context_.our_format() < 2) {
    context_.builder().approximate(
        "OTF2 does not say what a probe found, so the receive that follows does the waiting.");
  }
  if (call.function->traits.nonblocking) fail_poll(call);
}

void Translator::translate_bare_other(const Call& call) {
  const MpiFunction& traits = call.function->traits;
  // Our recorder marks what it leaves out, so these had no peer, or only prepared a request.
  const bool sends_nothing = in_neighbourhood_ || traits.name.ends_with("recv") || is_partitioned(traits);
  if (context_.by_us() && traits.name == "MPI_Parrived") {
    fail_poll(call);
  } else if (!context_.by_us() || !sends_nothing) {
    log_.lose(traits.why_not, call.duration);
  }
}

void Translator::translate_bare(const Call& call) {
  const MpiFunction& traits = call.function->traits;
  TraceBuilder& builder = context_.builder();
  switch (traits.kind) {
    case FunctionKind::local:
    case FunctionKind::init:
    case FunctionKind::finalize: break;
    case FunctionKind::work: log_.compute(call.duration); break;
    case FunctionKind::file: log_.keep_recorded(call.duration); break;
    case FunctionKind::test: fail_poll(call); break;
    case FunctionKind::wait: log_.keep_recorded(call.duration, Ambiguity::bare_wait); break;
    case FunctionKind::probe: bare_probe(call); break;
    case FunctionKind::constructor:
      builder.approximate("The trace does not say which ranks make each communicator, so that takes no time.");
      break;
    case FunctionKind::collective:
      if (!traits.persistent) log_.lose(no_details, call.duration);
      break;
    case FunctionKind::one_sided:
      if (context_.definitions().windows.empty() || !context_.describes_every_transfer()) {
        log_.lose(traits.why_not, call.duration);
      } else if (!traits.name.starts_with("MPI_Win_")) {
        ++call.function->bare;
      }
      break;
    case FunctionKind::other: translate_bare_other(call); break;
    default:
      if (traits.persistent && traits.mode != SendMode::standard && !context_.by_us()) {
        builder.approximate("OTF2 does not link a persistent send to its mode, so all are standard sends.");
      }
      if (traits.kind == FunctionKind::send_receive && traits.nonblocking && !context_.by_us()) {
        log_.lose(no_details, call.duration);
      } else if (!traits.persistent && !context_.describes_every_transfer()) {
        ++call.function->bare;
        log_.keep_recorded(call.duration,
                           traits.kind == FunctionKind::receive ? Ambiguity::bare_receive : Ambiguity::bare_send);
      }
  }
}

void Translator::translate_record(const Call& call, const Record& record) {
  const MpiFunction& traits = call.function->traits;
  const bool returns_at_once = traits.nonblocking || traits.kind == FunctionKind::start;
  switch (record.kind) {
    case Kind::send: log_.add(send_of(call, record), returns_at_once ? log_.new_request() : blocking); break;
    case Kind::receive:
      if (traits.kind == FunctionKind::wait || traits.kind == FunctionKind::test) {
        context_.builder().approximate(
            "The trace shows non-blocking receives only as they end, so they are posted then.");
      }
      log_.add(receive_of(record));
      break;
    case Kind::isend: {
      Operation send = in_context(send_of(call, record), in_neighbourhood_ || next_.in_neighbourhood);
      send.overlapped = context_.by_us() && !in_neighbourhood_ && is_overlapped(traits);
      const RequestId id = log_.new_request();
      open_[record.request] = {id, log_.add(send, id), call.function, false};
      break;
    }
    case Kind::irecv_request:
    case Kind::icollective_request: open_request(call, record); break;
    case Kind::parameter: note_parameter(call, record); break;
    case Kind::collective: blocking_collective(call, record); break;
    default: record.kind >= Kind::put ? windows_.translate(traits.name, record, next_.overlap) : complete(record);
  }
  if (record.kind != Kind::parameter) next_ = {};
}

/// Keeps a request's place in the rank's order. It has to be posted here, but its details come only with its
/// completion.
void Translator::open_request(const Call& call, const Record& record) {
  const bool collective = record.kind == Kind::icollective_request;
  RequestId colours = blocking;
  if (collective && splits(call.function->traits)) {
    colours = log_.new_request();
    log_.add({});
  }
  const LogIndex log_index = log_.keep_recorded(call.duration, collective ? Ambiguity::none : Ambiguity::bare_receive);
  open_[record.request] = {log_.new_request(), log_index, call.function, collective, in_neighbourhood_, colours};
}

void Translator::note_parameter(const Call& call, const Record& record) {
  if (record.subject >= recorder::detail_names.size()) throw InputError("parameter {} is not defined", record.subject);
  const auto value = static_cast<std::uint32_t>(record.sent);
  switch (static_cast<Detail>(record.subject)) {
    case Detail::bytes_to_peer:
    case Detail::bytes_from_peer: next_.listed.at(record.subject).emplace_back(signed_size(record.sent)); break;
    case Detail::mode: next_.mode = value == 1 ? SendMode::synchronous : SendMode::buffered; break;
    case Detail::element_bytes: next_.operation.element_bytes = element_size(signed_size(record.sent)); break;
    case Detail::user_operator: next_.operation.user_operator = true; break;
    case Detail::ordered_operator: next_.operation.commutes = false; break;
    case Detail::packed: next_.operation.buffer.contiguous = false; break;
    case Detail::neighbourhood: next_.in_neighbourhood = true; break;
    case Detail::overlap: next_.overlap = value == 1 ? recorder::Overlap::epoch : recorder::Overlap::call; break;
    case Detail::file_wait: log_.keep_recorded(call.duration); break;
    case Detail::polls: log_.fail_polls(call.gap, value); break;
    case Detail::found_communicator: next_.found.subject = value; break;
    case Detail::found_source: next_.found.peer = value; break;
    case Detail::found_tag: {
      next_.found.tag = value;
      Operation probe = receive_of(next_.found);
      probe.kind = OpKind::probe;
      log_.add(probe);
      break;
    }
    case Detail::found_contested:
      context_.builder().approximate(
          "Where another thread may have taken what a probe found, the receive does the waiting.");
      break;
    default: break;
  }
}

void Translator::complete(const Record& record) {
  const auto found = open_.find(record.request);
  const auto kind = otf2::collective_of(record.operation);
  if (found == open_.end()) {
    // It began while measurement was off.
    if (record.kind == Kind::irecv) log_.add(receive_of(record));
    if (record.kind == Kind::icollective && kind) log_.add(collective_of(record, *kind));
    return;
  }
  const Open open = found->second;
  open_.erase(found);
  if (record.kind == Kind::cancelled) {
    log_.drop(open.log_index);
    return;
  }
  if (record.kind == Kind::irecv)
    log_.replace(open.log_index, in_context(receive_of(record), open.in_neighbourhood || next_.in_neighbourhood),
                 open.id);
  if (record.kind == Kind::icollective) complete_collective(open, record);
  log_.wait(open.id);
}

void Translator::complete_collective(const Open& open, const Record& record) {
  const CommunicatorId id = context_.communicator(record.subject, log_.rank());
  const auto post = [&](LogIndex log_index, Operation operation, RequestId request) {
    operation.overlapped = context_.by_us() && is_overlapped(open.function->traits);
    log_.replace(log_index, operation, request);
  };
  if (open.function->traits.kind == FunctionKind::one_sided) {
    post(open.log_index, Window::collective_for(log_, id, creates_handle(record.operation)), open.id);
  } else if (const auto kind = otf2::collective_of(record.operation)) {
    post(open.log_index, collective_of(record, *kind), open.id);
  } else {
    post(open.log_index, log_.context_agreement(id), open.id);
  }
  if (open.colours == blocking) return;
  post(open.log_index - 1, log_.colour_exchange(id), open.colours);
  log_.wait(open.colours);
}

void Translator::blocking_collective(const Call& call, const Record& record) {
  if (const auto kind = otf2::collective_of(record.operation)) {
    Operation operation = collective_of(record, *kind);
    operation.internal = call.function->traits.kind != FunctionKind::collective;
    log_.add(operation);
  } else if (creates_handle(record.operation)) {
    log_.agree_on_communicator(context_.communicator(record.subject, log_.rank()), splits(call.function->traits));
  }
}

Operation Translator::send_of(const Call& call, const Record& record) {
  Operation send =
      log_.send(context_.communicator(record.subject, log_.rank()), context_.peer_of(record, log_.rank()), record.tag,
                Bytes(signed_size(record.sent)), next_.mode.value_or(call.function->traits.mode));
  send.buffer = next_.operation.buffer;
  return send;
}

Operation Translator::receive_of(const Record& record) {
  const bool lacks_tag = context_.by_us() && record.tag == recorder::wildcard;
  if (lacks_tag || (context_.by_us() && record.peer == recorder::wildcard)) {
    context_.builder().approximate(
        "The library did not say what a wildcard MPI_Isendrecv received, so it takes the first message that fits.");
  }
  Operation receive = log_.receive(context_.communicator(record.subject, log_.rank()),
                                   context_.peer_of(record, log_.rank()), lacks_tag ? -1 : std::int64_t{record.tag});
  receive.buffer = next_.operation.buffer;
  return receive;
}

Operation Translator::collective_of(const Record& record, Collective kind) {
  TraceBuilder& builder = context_.builder();
  const CommunicatorId id = context_.communicator(record.subject, log_.rank());
  Operation operation = log_.collective(kind, id, {}, is_rooted(kind) ? context_.peer_of(record, log_.rank()) : 0);
  if (context_.by_us()) {
    operation.bytes = message_size(signed_size(record.sent), Bytes(1));
    operation.element_bytes = next_.operation.element_bytes;
    operation.user_operator = next_.operation.user_operator;
    operation.commutes = next_.operation.commutes;
    operation.buffer = next_.operation.buffer;
    if (has_sizes_by_rank(kind)) RankLog::pool_sizes(operation);
    if (has_sizes_by_pair(kind)) log_.list_sizes(operation, next_.listed[0], next_.listed[1]);
    return operation;
  }
  const Communicator& members = builder.communicator(id);
  const CollectiveTotals totals{kind, signed_size(record.sent), signed_size(record.received),
                                peer_group(members.size(), members.split(), operation.position).size,
                                is_rooted(kind) && operation.peer == operation.position};
  const Block block = context_.by_eztrace() ? block_from_eztrace(totals) : block_from_score_p(totals);
  operation.bytes = message_size(block.bytes.count(), Bytes(1));
  if (has_sizes_by_pair(kind) || has_sizes_by_rank(kind)) RankLog::pool_sizes(operation, Bytes(totals.received));
  if (has_sizes_by_pair(kind)) {
    builder.approximate(
        "OTF2 keeps only each rank's totals of an MPI_Alltoallv or MPI_Alltoallw, so the sizes by pair "
        "are estimated from them.");
  }
  if (block.may_be_in_place) {
    builder.approximate(
        "OTF2 does not record MPI_IN_PLACE. Where a collective's totals fit both ways it is taken not to "
        "be in place; if it was, its blocks on P ranks were P / (P - 1) times as large.");
  }
  return operation;
}

void Translator::close() {
  for (const auto& [request, open] : open_) {
    if (open.collective) context_.builder().lose(open.function->id, "the trace does not show it complete");
  }
  log_.close();
}

}  // namespace fabrisim::otf2
