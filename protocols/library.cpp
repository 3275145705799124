#include "protocols/library.hpp"

namespace fabrisim {

Parameter library_parameter() { return {"mpi.library", "generic", "a profile from `fabrisim list`, or a file"}; }

Library read_library(Settings& settings) {
  return {
      .name = settings.text(library_parameter()),
      .eager_limit = settings.bytes({"mpi.eager_limit", "16 KiB", "the largest message sent without a handshake"}),
      .header = settings.bytes({"mpi.header", "0", "wire bytes added to each message, control messages too"},
                               {Bytes(), mebibytes(1)}),
      .send_overhead = settings.time({"mpi.send_overhead", "0 ns", "CPU time to start a send"}),
      .receive_overhead = settings.time({"mpi.receive_overhead", "0 ns", "CPU time to complete a receive"}),
      .collectives = CollectiveSelection::read(settings),
  };
}

}  // namespace fabrisim
