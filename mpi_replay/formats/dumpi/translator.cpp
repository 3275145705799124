#include "mpi_replay/formats/dumpi/translator.hpp"

#include <algorithm>

#include "sim/error.hpp"

namespace fabrisim::dumpi {
namespace {

constexpr const char* no_size = "the trace lacks the size of its datatype";
constexpr std::int64_t first_user_operator = 15;

std::optional<Operation> unless_null(const Operation& operation) {
  return operation.kind == OpKind::nothing ? std::nullopt : std::optional(operation);
}

}  // namespace

Translator::Translator(TraceBuilder& builder, RankId rank, const RankFile& file,
                       std::span<const MaybeCommunicator> made)
    : builder_(builder),
      log_(builder, rank),
      handles_(builder, rank),
      datatypes_(file.type_sizes()),
      requests_(builder, log_),
      made_(made) {
  builder.note_operators_and_datatypes();
}

void Translator::translate(const Record& record, CallId call) {
  const FunctionKind kind = record.function().kind;
  // The clock runs from the end of MPI_Init to the start of MPI_Finalize.
  if (begun_ && !ended_) log_.compute(record.gap());
  begun_ = begun_ || kind != FunctionKind::local;
  ended_ = ended_ || kind == FunctionKind::finalize;
  log_.begin_call(call);
  if (begun_ && !ended_) log_.note_duration(kind, record.duration());
  try {
    dispatch(record);
  } catch (const Undescribed& undescribed) {
    log_.lose(undescribed.what(), record.duration());
    if (record.has("reqs")) transfer(record, {.opaque = true});
  }
}

void Translator::dispatch(const Record& record) {
  switch (record.function().kind) {
    case FunctionKind::init:
    case FunctionKind::finalize: break;
    case FunctionKind::local: learn(record); break;
    case FunctionKind::work: log_.compute(record.duration()); break;
    case FunctionKind::send: transfer(record, send_of(record)); break;
    case FunctionKind::receive: transfer(record, receive_of(record)); break;
    case FunctionKind::send_receive:
      log_.exchange(unless_null(send_of(record).operation),
                    unless_null(receive_of(record).resolved(log_, record.status())));
      break;
    case FunctionKind::start: requests_.start_persistent(record); break;
    case FunctionKind::wait:
    case FunctionKind::test: requests_.complete(record); break;
    case FunctionKind::probe: probe(record); break;
    case FunctionKind::collective: collective(record); break;
    case FunctionKind::constructor: construct(record); break;
    case FunctionKind::file:
      log_.keep_recorded(record.duration());
      if (record.has("reqs")) requests_.start(record.get("reqs"), {.opaque = true});
      break;
    case FunctionKind::one_sided: one_sided(record); break;
    case FunctionKind::other: log_.lose(record.function().why_not, record.duration()); break;
  }
}

void Translator::learn(const Record& record) {
  if (record.function().name.starts_with("MPI_Type_")) {
    datatypes_.learn(record);
  } else if (record.is("MPI_Cancel")) {
    requests_.cancel(record.get("reqs"));
  } else if (record.is("MPI_Request_free")) {
    requests_.free(record.get("reqs"));
  } else if (record.is("MPI_Grequest_start")) {
    requests_.start(record.get("reqs"), {.opaque = true});
  } else if (record.is("MPI_Comm_free")) {
    handles_.bind(record.get("comm"), std::nullopt);
  } else if (record.is("MPI_Op_create")) {
    noncommutative_.erase(record.get("op"));
    if (record.get("commute") == 0) noncommutative_.insert(record.get("op"));
  } else if (const auto id = record.is("MPI_Comm_rank") ? handles_.find(record.get("comm")) : std::nullopt) {
    const Communicator& members = builder_.communicator(*id);
    const std::uint32_t position = builder_.position_in(*id, log_.rank());
    if (record.get("rank") != position - local_group(members.size(), members.split(), position).first) {
      builder_.approximate("The library reordered a communicator's ranks; replay keeps the parent's order.");
    }
  }
}

CommunicatorId Translator::communicator_of(const Record& record) {
  if (const auto id = handles_.find(record.get("comm"))) return *id;
  throw Undescribed("its communicator came from a call that DUMPI cannot record, such as MPI_Comm_split_type");
}

Bytes Translator::bytes_of(std::int64_t count, std::int64_t type) const {
  if (count == 0) return {};
  if (const auto size = datatypes_.size_of(type)) return message_size(count, *size);
  throw Undescribed(no_size);
}

Bytes Translator::bytes_of(const Record& record, const std::string& side) const {
  return bytes_of(record.get(side + "count"), record.get(side + "type"));
}

std::vector<Bytes> Translator::sizes_of(const Record& record, const std::string& side) const {
  const auto counts = record.list(side + "counts");
  auto types = record.list(side + "types");
  if (types.empty()) types = record.has("type") ? record.list("type") : record.list(side + "type");
  if (types.size() != 1 && types.size() != counts.size()) throw InputError("a collective's lists differ in length");
  std::vector<Bytes> sizes;
  sizes.reserve(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) sizes.push_back(bytes_of(counts[i], types[i % types.size()]));
  return sizes;
}

Transfer Translator::send_of(const Record& record) {
  if (record.get("dest") < 0) return {};
  const CommunicatorId id = communicator_of(record);
  // A message of unknown size is still sent, empty, or its receive would wait for ever.
  const bool sized = record.get("count") == 0 || datatypes_.size_of(record.get("type"));
  if (!sized) log_.lose(no_size, record.duration());
  Operation operation = log_.send(id, record.get("dest"), record.get("tag"), sized ? bytes_of(record, "") : Bytes(),
                                  record.function().mode);
  operation.buffer = datatypes_.buffer_of(record.get("type"));
  return {operation};
}

Transfer Translator::receive_of(const Record& record) {
  const std::int64_t source = record.get("source");
  if (source < -1) return {};
  Operation operation = log_.receive(communicator_of(record), source, record.get("recvtag"));
  if (record.has("type")) operation.buffer = datatypes_.buffer_of(record.get("type"));
  if (source == -1) operation.ambiguity = Ambiguity::wildcard_or_null;
  return {operation};
}

void Translator::transfer(const Record& record, const Transfer& transfer) {
  if (record.function().persistent) {
    requests_.define_persistent(record.get("reqs"), transfer);
  } else if (record.function().nonblocking) {
    requests_.start(record.get("reqs"), transfer);
  } else {
    log_.add(transfer.resolved(log_, record.status()));
  }
}

void Translator::probe(const Record& record) {
  if (record.has("flag") && record.get("flag") == 0) {
    log_.fail_poll(record.gap());
    return;
  }
  Operation operation = receive_of(record).resolved(log_, record.status());
  if (operation.ambiguity != Ambiguity::none)
    builder_.approximate("A wildcard probe with no status is left out; the receive that follows does the waiting.");
  if (operation.kind == OpKind::nothing || operation.ambiguity != Ambiguity::none) return;
  operation.kind = OpKind::probe;
  log_.add(operation);
}

MaybeCommunicator Translator::next_made() {
  if (made_.empty()) return std::nullopt;
  return std::exchange(made_, made_.subspan(1)).front();
}

void Translator::construct(const Record& record) {
  const MaybeCommunicator made = next_made();
  const MaybeCommunicator involved = record.is("MPI_Intercomm_create") ? made : handles_.find(record.get("comm"));
  handles_.bind(record.get("newcomm"), made);
  if (!involved) throw Undescribed("the members of its communicator cannot be told from the trace");
  log_.agree_on_communicator(*involved, record.has("color") || record.has("remain"));
}

// MPI_IN_PLACE is not recorded, and leaves rubbish in the side that it replaces. So sizes come from the side that
// always counts: the receiving one, except in gathers off the root and in scatters at the root.
void Translator::collective(const Record& record) {
  using enum Collective;
  const Collective kind = record.function().collective;
  const CommunicatorId id = communicator_of(record);
  const bool between_groups = builder_.communicator(id).split() != 0;
  Operation operation = log_.collective(kind, id, {}, record.has("root") ? record.get("root") : 0);
  const bool at_root = is_rooted(kind) && operation.peer == operation.position;
  if (is_rooted(kind) && operation.peer == root_unknown) {
    // The other group gives the sizes.
  } else if (record.has("count")) {
    operation.bytes = bytes_of(record, "");
  } else if (has_sizes_by_pair(kind) || (has_sizes_by_rank(kind) && (at_root || !is_rooted(kind)))) {
    size_v_form(record, operation);
  } else if (kind != barrier) {
    const bool scatters = kind == scatter || kind == scatterv;
    const bool by_sender = is_rooted(kind) ? scatters == at_root : between_groups;
    operation.bytes = bytes_of(record, by_sender ? "send" : "recv");
  }
  if (record.has("op") || kind == bcast)
    operation.element_bytes = element_size(datatypes_.size_of(record.get("type")).value_or(Bytes(1)).count());
  if (record.has("op")) {
    operation.user_operator = record.get("op") >= first_user_operator;
    operation.commutes = !noncommutative_.contains(record.get("op"));
  }
  log_.add(operation);
}

void Translator::size_v_form(const Record& record, Operation& operation) {
  const Communicator& members = builder_.communicator(operation.communicator);
  const Collective kind = operation.collective;
  if (has_sizes_by_pair(kind)) {
    const std::vector<Bytes> received = sizes_of(record, "recv");
    const bool in_place =
        !record.has("sendcounts") || (record.has("sendtype") && record.get("sendtype") <= null_handle);
    log_.list_sizes(operation, in_place ? received : sizes_of(record, "send"), received);
  } else if (members.split() == 0) {
    log_.list_sizes(operation, sizes_of(record, kind == Collective::scatterv ? "send" : "recv"));
  } else if (kind == Collective::allgatherv) {
    operation.bytes = bytes_of(record, "send");
  } else {
    const std::vector<Bytes> sizes = sizes_of(record, "recv");
    const std::uint32_t index =
        operation.position - local_group(members.size(), members.split(), operation.position).first;
    if (index >= sizes.size()) throw Undescribed("the trace lacks this rank's block");
    operation.bytes = sizes[index];
  }
}

}  // namespace fabrisim::dumpi
