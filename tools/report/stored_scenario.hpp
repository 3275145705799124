#pragma once

#include "tools/api/procurement.hpp"
#include "tools/report/stored.hpp"

/// A scenario as data in a stored result, and back.
namespace fabrisim {

/// By name, the texts of the group /scenario. docs/results.md describes them.
using ScenarioTexts = std::map<std::string, std::string>;

ScenarioTexts scenario_texts(const Result& run);
ScenarioTexts scenario_texts(const StudyResult& study);
ScenarioTexts scenario_texts(const Comparison& comparison);

/// The stored scenario without its machine, in today's form whatever the file's version; null if it has none.
Json job_of(const Stored& stored);

/// Reads the traces again; the main job's from `moved_trace`, unless that is empty. `data` is the folder of presets.
Scenario scenario_of(const Stored& run, const std::filesystem::path& data, const std::string& moved_trace);

/// `WORKLOAD[@HOSTS]` as the workload and its allocation.
std::pair<std::string, std::string> split_neighbour(const std::string& text);

}  // namespace fabrisim
