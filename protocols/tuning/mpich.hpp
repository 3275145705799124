#pragma once

#include "protocols/tuning/tuning_file.hpp"

/// The selection file of MPICH's MPIR layer, from 4.0 to 5.0: a tree of conditions, of which the first that holds is
/// followed, down to an algorithm. It replaces the library's whole table.
namespace fabrisim::mpich {

/// As the file names an algorithm of a collective such as "ibcast".
std::string leaf_name(std::string_view collective, std::string_view algorithm);

RuleTexts read(const std::string& path, Settings& settings);

}  // namespace fabrisim::mpich
