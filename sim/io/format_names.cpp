#include "sim/io/format_names.hpp"

#include <array>
#include <filesystem>
#include <fstream>

#include "sim/io/byte_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

struct FormatMark {
  enum class Where : std::uint8_t { start, line_start, anywhere, unpacked, extension };
  Where where;
  /// Alternatives, between bars.
  std::string_view texts;
  std::string_view name;
};

// The first that fits wins.
constexpr auto format_marks = [] {
  using enum FormatMark::Where;
  return std::to_array<FormatMark>({
      {extension, ".et|.et.gz", "a Chakra trace"},
      {unpacked, "\"rf_id\"",
       "PyTorch's execution trace, which has no times (give the profiler's trace, or Chakra's .et)"},
      {extension, ".json.gz", "compressed JSON"},
      {start, "\x1f\x8b", "a gzip archive (unpack it first)"},
      {start, "BZh9", "a bzip2 archive (unpack it first)"},
      {start, "\xfd\x37zXZ", "an xz archive (unpack it first)"},
      {start, "\x28\xb5\x2f\xfd", "a Zstandard archive (unpack it first)"},
      {extension, ".tar", "a tar archive (unpack it first)"},
      {extension, ".xlsx|.xls|.ods", "a spreadsheet (save it as CSV)"},
      {extension, ".docx|.doc|.odt|.rtf", "a word processor's document (save it as plain text)"},
      {start, "PK\x03\x04", "a zip archive (unpack it first)"},
      {start, "%PDF", "a PDF document"},
      {start, "\x89HDF", "an HDF5 file"},
      {start, "\x89PNG|\xff\xd8\xff", "a picture"},
      {start, "\177ELF", "a compiled program"},
      {start, "SQLite format", "an SQLite database"},
      {start, "\xff\xaa\xdd\104UMPI", "one rank's DUMPI file (a trace is opened by its .meta file)"},
      {extension, ".otf2|.evt", "part of an OTF2 trace"},
      {extension, ".otf", "an OTF 1 trace"},
      {extension, ".darshan", "a Darshan log"},
      {extension, ".cubex", "a Cube profile"},
      {extension, ".nsys-rep|.qdrep", "an Nsight Systems report"},
      {extension, ".stf", "an Intel Trace Analyzer trace"},
      {extension, ".clog2|.slog2", "an MPE log"},
      {extension, ".trc", "a TAU trace"},
      {start, "#!/bin/|#!/usr/bin/bash|#!/usr/bin/env bash|#!/usr/bin/env sh|#! /bin/", shell_script_format},
      {start, "#!/usr/bin/env python|#!/usr/bin/python", "a Python script"},
      {start, "#Paraver", "a Paraver trace"},
      {start, "@ mpiP", "an mpiP report"},
      {start, "<!DOCTYPE html|<!doctype html|<html", "a web page"},
      {line_start, "%EventDef", "a Paje trace"},
      {line_start, "import sst|from sst", "an SST configuration script"},
      {line_start, "LPGROUPS", "a CODES configuration"},
      {line_start, "routing_function =|num_vcs =|topology =", "a BookSim configuration"},
      {line_start, "digraph |graph {|graph G|graph \"|strict graph ", "a Graphviz graph"},
      {line_start, "num_ranks ", "a GOAL schedule (whose name ends in .goal)"},
      {line_start, "numprocs=", "a DUMPI .meta file"},
      {line_start, "# OSU ", "the output of an OSU benchmark"},
      {line_start, "# nThread ", "the output of nccl-tests"},
      {line_start, "ClusterName=|NodeName=|PartitionName=", "Slurm's slurm.conf or list of nodes"},
      {line_start, "PARTITION ", "the output of sinfo"},
      {line_start, "Unicast lids", "a switch's forwarding table (see topology.forwarding)"},
      {line_start, "CA '", "the output of ibstat"},
      {line_start, "hca_id:", "the output of ibv_devinfo"},
      {line_start, "START_NODES", "ibdiagnet's database"},
      {line_start, "{ SW |{ CA ", "a subnet list of OpenSM or ibdiagnet"},
      {anywhere, " entering at walltime ", "the output of dumpi2ascii"},
      {anywhere, "Intel(R) MPI Benchmark", "the output of IMB"},
      {anywhere, "<platform", "a SimGrid platform"},
      {anywhere, "hwloc.dtd|hwloc2.dtd", "hwloc's XML"},
      {anywhere, "<graphml", "a GraphML graph"},
      {anywhere, "\"traceEvents\"|\"schemaVersion\"", "a Chrome or PyTorch trace in JSON (whose name ends in .json)"},
      {start, "<", "XML"},
      {start, "{\"|{\n  \"|{\n    \"|{\n\t\"|[{\"|[\n  {", "JSON"},
      {extension, ".json", "JSON"},
      {extension, ".py", "a Python script"},
      {extension, ".toml", "TOML"},
      {extension, ".ini", "an INI file"},
      {extension, ".gml", "a GML graph"},
      {extension, ".ned", "an OMNeT++ network"},
  });
}();

bool bears(FormatMark::Where where, std::string_view mark, const std::string& head, std::string_view path) {
  switch (where) {
    case FormatMark::Where::start: return head.starts_with(mark);
    case FormatMark::Where::line_start: return ("\n" + head).find("\n" + std::string(mark)) != std::string::npos;
    case FormatMark::Where::anywhere: return head.find(mark) != std::string::npos;
    case FormatMark::Where::unpacked: return unpacked_head(std::string(path)).find(mark) != std::string::npos;
    default: return lower(path).ends_with(mark);
  }
}

}  // namespace

std::string_view format_name(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
  std::string head(4096, '\0');
  head.resize(static_cast<std::size_t>(std::ifstream(path, std::ios::binary).read(head.data(), 4096).gcount()));
  for (const auto& [where, texts, name] : format_marks) {
    for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
      end = texts.find('|', start);
      if (bears(where, texts.substr(start, end - start), head, path)) return name;
    }
  }
  return {};
}

void refuse_known_format(const std::string& path, std::string_view wanted) {
  if (const std::string_view name = format_name(path); !name.empty())
    throw InputError("{}: this is {}, a format that is not read as {}", path, name, wanted);
}

void refuse_binary(const std::string& path) {
  refuse_known_format(path, "text");
  throw InputError("{}: this is binary data, or UTF-16 without its byte-order mark; save it as UTF-8", path);
}

}  // namespace fabrisim
