#include "protocols/mpi/point_to_point.hpp"

namespace fabrisim {

void PointToPoint::report_completion(Slot slot) {
  const ReportedCompletion completion = completions_.take(slot);
  job_.nodes.observers().notify<&Observer::on_library_step>(completion.step);
  completion.done();
}

void PointToPoint::report_transfer(const Header& header, TraceStep::Kind kind, Bytes bytes) const {
  const bool reads = rendezvous_kind(header) == RendezvousSpec::Kind::get;
  TransferRole role{};
  switch (header.type) {
    case Type::segment: role = TransferRole::segment; break;
    case Type::eager: role = TransferRole::eager_data; break;
    case Type::request_to_send: role = TransferRole::request_to_send; break;
    case Type::first_fragment: role = TransferRole::first_fragment; break;
    case Type::data:
    case Type::gpu_copy: role = TransferRole::data; break;
    case Type::finish: role = TransferRole::finish; break;
    case Type::clear_to_send: role = reads ? TransferRole::read_request : TransferRole::clear_to_send; break;
    case Type::resend: role = TransferRole::resend_request; break;
    case Type::acknowledgement: role = TransferRole::acknowledgement; break;
    case Type::reading_eager:
    case Type::read_eager:
    case Type::retry_data:
    case Type::retry_request: return;  // notices and timers, which move nothing
  }
  const bool backwards = header.type >= Type::clear_to_send;
  const RankId from = backwards ? header.key.receiver : header.key.source;
  const RankId to = backwards ? header.key.source : header.key.receiver;
  // The receiver starts a copy between GPUs itself.
  const bool at_receiver = kind == TraceStep::Kind::transfer_end || header.type == Type::gpu_copy;
  job_.nodes.observers().notify<&Observer::on_library_step>(
      LibraryStep{kind, at_receiver ? to : from, {role, from, to, bytes}});
}

}  // namespace fabrisim
