#pragma once

#include <otf2/otf2.h>

#include "mpi_replay/formats/otf2/archive.hpp"
#include "sim/error.hpp"

namespace fabrisim::otf2 {

/// Turns an error code of the OTF2 library into an InputError.
inline void check(OTF2_ErrorCode code, std::string_view doing) {
  if (code != OTF2_SUCCESS) throw InputError("cannot read {}: {}", doing, OTF2_Error_GetDescription(code));
}

Definitions read_definitions(OTF2_Reader* reader);

}  // namespace fabrisim::otf2
