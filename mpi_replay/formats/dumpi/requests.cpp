#include "mpi_replay/formats/dumpi/requests.hpp"

#include <algorithm>

namespace fabrisim::dumpi {
namespace {

constexpr std::string_view unknown_request =
    "its request came from a call that DUMPI cannot record, such as one of MPI-3";

}  // namespace

Operation Transfer::resolved(const RankLog& log, const Status* status) const {
  if (operation.kind != OpKind::receive || status == nullptr) return operation;
  if (status->source < 0) return operation.peer == any_source ? Operation{} : operation;
  Operation known = operation;
  if (operation.peer == any_source) known = log.receive(operation.communicator, status->source, operation.tag);
  if (operation.tag == any_tag && status->tag >= 0) known.tag = static_cast<std::int32_t>(status->tag);
  return known;
}

void Requests::activate(Handle& handle, const Transfer& transfer) {
  const Operation& operation = transfer.operation;
  // A receive that is really waiting has a handle to itself, so whatever else is listed there is stale.
  if (operation.kind == OpKind::receive && operation.ambiguity == Ambiguity::none) handle = {{}, 0, handle.persistent};
  const RequestId id = log_.new_request();
  handle.active.push_back({transfer, id, log_.add(operation, id)});
}

std::optional<Requests::Active> Requests::take(Handle& handle) {
  if (handle.active.empty()) return std::nullopt;
  const Active active = handle.active[handle.oldest++];
  if (2 * handle.oldest >= handle.active.size()) {
    const auto done = static_cast<std::ptrdiff_t>(std::exchange(handle.oldest, 0));
    handle.active.erase(handle.active.begin(), handle.active.begin() + done);
  }
  return active;
}

void Requests::start(std::int64_t handle, const Transfer& transfer) {
  handles_[handle].persistent.reset();
  activate(handles_[handle], transfer);
}

void Requests::define_persistent(std::int64_t handle, const Transfer& transfer) {
  handles_[handle] = {{}, 0, transfer};
}

void Requests::start_persistent(const Record& record) {
  bool all_known = true;
  for (const std::int64_t number : record.list("reqs")) {
    Handle& handle = handles_[number];
    const Transfer transfer = handle.persistent.value_or(Transfer{.opaque = true});
    all_known = all_known && !transfer.opaque;
    activate(handle, transfer);
  }
  if (!all_known) log_.lose(unknown_request, record.duration());
}

void Requests::cancel(std::int64_t handle) {
  if (auto& active = handles_[handle].active; !active.empty()) active.back().cancel_asked = true;
}

void Requests::free(std::int64_t handle) {
  if (const auto active = take(handles_[handle])) drop_if_cancelled(*active, nullptr);
  if (handles_[handle].active.empty()) handles_.erase(handle);
}

bool Requests::drop_if_cancelled(const Active& active, const Status* status) {
  if (!active.cancel_asked) return false;
  if (status == nullptr) {
    builder_.approximate(
        "Where the trace has no status for an MPI_Cancel, a receive is taken to have been cancelled "
        "and a send to have gone through.");
  }
  const bool cancelled = status != nullptr ? status->cancelled : active.transfer.operation.kind == OpKind::receive;
  if (cancelled) log_.drop(active.log_index);
  return cancelled;
}

Requests::Outcome Requests::complete_one(std::int64_t handle, const Status* status, bool releases) {
  if (handle <= null_handle) return Outcome::simulated;
  Handle& state = handles_[handle];
  if (state.active.empty()) return state.persistent ? Outcome::simulated : Outcome::unknown;
  const Active active = state.active[state.oldest];
  if (releases) take(state);
  if (state.active.empty() && !state.persistent) handles_.erase(handle);
  if (active.transfer.opaque) return Outcome::opaque;
  if (drop_if_cancelled(active, status)) return Outcome::simulated;
  const Operation& posted = active.transfer.operation;
  if (posted.kind == OpKind::receive && (posted.peer == any_source || posted.tag == any_tag)) {
    log_.replace(active.log_index, active.transfer.resolved(log_, status), active.id);
  }
  log_.wait(active.id);
  return Outcome::simulated;
}

void Requests::complete(const Record& record) {
  const auto handles = record.list("reqs");
  const bool failed =
      (record.has("flag") && record.get("flag") == 0) || (record.has("outcount") && record.get("outcount") == 0);
  if (failed) {
    log_.fail_poll(record.gap());
    return;
  }
  const bool releases = !record.is("MPI_Request_get_status");
  Outcome worst = Outcome::simulated;
  if (record.has("indices") || record.has("outcount")) {
    const auto indices = record.list("indices");
    const std::int64_t count = std::min(std::ssize(indices), record.has("outcount") ? record.get("outcount") : 1);
    for (std::size_t k = 0; std::cmp_less(k, count); ++k) {
      const auto index = static_cast<std::size_t>(indices[k]);
      if (index < handles.size()) worst = std::max(worst, complete_one(handles[index], record.status(k), releases));
    }
  } else {
    for (std::size_t k = 0; k < handles.size(); ++k) {
      worst = std::max(worst, complete_one(handles[k], record.status(k), releases));
    }
  }
  if (worst == Outcome::opaque) log_.keep_recorded(record.duration());
  if (worst == Outcome::unknown) log_.lose(unknown_request, record.duration());
}

}  // namespace fabrisim::dumpi
