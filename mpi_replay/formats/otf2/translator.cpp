#include "mpi_replay/formats/otf2/translator.hpp"

#include <algorithm>

#include "mpi_replay/formats/otf2/collective_sizes.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::otf2 {
namespace {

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

}  // namespace

void Translator::translate(const Call& call) {
  log_.begin_call(call.function->id);
  log_.note_duration(call.function->traits.kind, call.duration);
  const MpiFunction& traits = call.function->traits;
  const auto& records = call.records;
  if (!records.empty() && records[0].kind == Kind::parameter && records[0].subject == unrecorded_parameter) {
    log_.lose("the recorder cannot record its traffic", call.duration);
    return;
  }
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
  const auto receive = std::find_if(records.begin(), records.end(), [](auto& r) { return r.kind == Kind::receive; });
  const auto send = std::find_if(records.begin(), records.end(), [](auto& r) { return r.kind == Kind::send; });
  if (records.size() == 2 && receive != records.end() && send != records.end()) {
    log_.exchange(send_of(call, *send), receive_of(*receive));
    return;
  }
  const auto waits_for_file = [](const Record& record) {
    return record.kind == Kind::parameter && record.subject == file_wait_parameter;
  };
  if (std::any_of(records.begin(), records.end(), waits_for_file)) log_.keep_recorded(call.duration);
  for (const Record& record : records) translate_record(call, record);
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
    case FunctionKind::test: log_.fail_poll(call.gap); break;
    case FunctionKind::wait: log_.keep_recorded(call.duration, Doubt::bare_wait); break;
    case FunctionKind::probe:
      builder.approximate("OTF2 does not say what a probe found, so the receive that follows does the waiting.");
      break;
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
    case FunctionKind::other:
      // Our recorder marks what it leaves out, so these had no peer.
      if (!context_.by_us() || !(in_neighbourhood_ || traits.name.ends_with("recv")))
        log_.lose(traits.why_not, call.duration);
      break;
    default:
      if (traits.persistent && traits.mode != SendMode::standard && !context_.by_us()) {
        builder.approximate("OTF2 does not link a persistent send to its mode, so all are standard sends.");
      }
      if (traits.kind == FunctionKind::send_receive && traits.nonblocking) {
        log_.lose(no_details, call.duration);
      } else if (!traits.persistent && !context_.describes_every_transfer()) {
        ++call.function->bare;
        log_.keep_recorded(call.duration,
                           traits.kind == FunctionKind::receive ? Doubt::bare_receive : Doubt::bare_send);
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
      const RequestId id = log_.new_request();
      open_[record.request] = {id, log_.add(in_context(send_of(call, record), in_neighbourhood_), id),
                               call.function->id, false};
      break;
    }
    case Kind::irecv_request:
    case Kind::icollective_request: {
      // It has to be posted here, but its details come only with its completion.
      const bool collective = record.kind == Kind::icollective_request;
      const Mark mark = log_.keep_recorded(call.duration, collective ? Doubt::none : Doubt::bare_receive);
      open_[record.request] = {log_.new_request(), mark, call.function->id, collective, in_neighbourhood_};
      break;
    }
    case Kind::parameter: note_parameter(record); break;
    case Kind::collective: blocking_collective(call, record); break;
    default: record.kind >= Kind::put ? windows_.translate(traits.name, record) : complete(record);
  }
}

void Translator::note_parameter(const Record& record) {
  if (record.subject == mode_parameter) next_mode_ = record.sent == 1 ? SendMode::synchronous : SendMode::buffered;
  if (record.subject == element_parameter)
    next_reduction_.element_bytes = static_cast<std::uint16_t>(std::clamp<std::uint64_t>(record.sent, 1, 65535));
  if (record.subject == user_operator_parameter) next_reduction_.user_operator = true;
  if (record.subject < listed_.size()) listed_.at(record.subject).emplace_back(signed_size(record.sent));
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
    log_.drop(open.mark);
    return;
  }
  if (record.kind == Kind::irecv)
    log_.replace(open.mark, in_context(receive_of(record), open.in_neighbourhood), open.id);
  if (record.kind == Kind::icollective) {
    const CommunicatorId id = context_.communicator(record.subject, log_.rank());
    log_.replace(open.mark, kind ? collective_of(record, *kind) : log_.context_agreement(id), open.id);
  }
  log_.wait(open.id);
}

void Translator::blocking_collective(const Call& call, const Record& record) {
  if (const auto kind = otf2::collective_of(record.operation)) {
    Operation operation = collective_of(record, *kind);
    operation.internal = call.function->traits.kind != FunctionKind::collective;
    log_.add(operation);
  } else if (creates_handle(record.operation)) {
    const std::string& name = call.function->traits.name;
    log_.agree_on_communicator(context_.communicator(record.subject, log_.rank()),
                               name.starts_with("MPI_Comm_split") || name == "MPI_Cart_sub");
  }
}

Operation Translator::send_of(const Call& call, const Record& record) {
  return log_.send(context_.communicator(record.subject, log_.rank()), context_.peer_of(record, log_.rank()),
                   record.tag, Bytes(signed_size(record.sent)),
                   std::exchange(next_mode_, std::nullopt).value_or(call.function->traits.mode));
}

Operation Translator::receive_of(const Record& record) {
  return log_.receive(context_.communicator(record.subject, log_.rank()), context_.peer_of(record, log_.rank()),
                      record.tag);
}

Operation Translator::collective_of(const Record& record, Collective kind) {
  TraceBuilder& builder = context_.builder();
  const CommunicatorId id = context_.communicator(record.subject, log_.rank());
  Operation operation = log_.collective(kind, id, {}, is_rooted(kind) ? context_.peer_of(record, log_.rank()) : 0);
  if (context_.by_us()) {
    operation.bytes = message_size(signed_size(record.sent), Bytes(1));
    const Operation reduction = std::exchange(next_reduction_, {});
    operation.element_bytes = reduction.element_bytes;
    operation.user_operator = reduction.user_operator;
    if (has_sizes_by_rank(kind)) RankLog::pool_sizes(operation);
    if (const auto lists = std::exchange(listed_, {}); has_sizes_by_pair(kind))
      log_.list_sizes(operation, lists[0], lists[1]);
    return operation;
  }
  const Communicator& members = builder.communicator(id);
  const CollectiveTotals totals{kind, signed_size(record.sent), signed_size(record.received),
                                peer_side(members.size(), members.split(), operation.position).size,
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
    if (open.collective) context_.builder().lose(open.call, "the trace does not show it complete");
  }
  log_.close();
}

}  // namespace fabrisim::otf2
