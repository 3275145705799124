#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// A trace's file or folder, or a generator or a model file as `NAME:key=value,...`. A `region` keeps only a part of a
/// trace: a phase, a region of OTF2, or a span of recorded time such as `2s..3s`.
std::unique_ptr<Workload> load_workload(const std::string& text, const std::string& region = "");

/// The text of a generator or a model file, with one option set or replaced. Throws InputError for a trace.
std::string with_option(const std::string& text, const std::string& key, const std::string& value);

/// Call it before a workload is loaded again with other options. Throws InputError if its model file has been edited.
void require_unchanged(const Workload& workload);

}  // namespace fabrisim
