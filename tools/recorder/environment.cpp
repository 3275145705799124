// The handlers of the calls that concern the whole rank, such as MPI_Init and MPI_Finalize.

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

template <bool IsSession>
void initialise(Call& call) {
  require_fitting_library();
  call.run();
  if (call.result() != MPI_SUCCESS) return;
  journal().open(IsSession ? std::optional(*call.get<Session*>(2)) : std::nullopt, call.start());
}

template <bool IsSession>
void finalise(Call& call) {
  const auto session = IsSession ? std::optional(*call.get<Session*>(0)) : std::nullopt;
  call.run_with_callbacks();
  call.close_record();
  journal().close(session);
}

void control(Call& call) {
  const int level = call.get<int>(0);
  if (call.run() && (level == 0 || level == 1)) journal().add({Kind::mark, 0, 0, static_cast<std::uint32_t>(level)});
}

void free_type(Call& call) {
  forget_type(*call.get<MPI_Datatype*>(0));
  call.run_unrecorded();
}

}  // namespace

FABRISIM_WRAP(Init, initialise<false>)
FABRISIM_WRAP(Init_thread, initialise<false>)
FABRISIM_WRAP(Session_init, initialise<true>)
FABRISIM_WRAP(Finalize, finalise<false>)
FABRISIM_WRAP(Session_finalize, finalise<true>)
FABRISIM_WRAP(Pcontrol, control)
FABRISIM_WRAP(Type_free, free_type)

}  // namespace fabrisim::recorder
