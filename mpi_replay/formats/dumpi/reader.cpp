// Reads the binary traces of SST DUMPI (Sandia's MPI tracer): NAME.meta, and one file for each rank with the arguments
// and times of every call. The record layouts are those of DUMPI 13 and its predecessors.
//
// Handles in a trace are private to a rank, so communicators and datatypes are rebuilt from the calls that made them.
// DUMPI predates MPI-3: calls on a communicator, window or request that an MPI-3 call made are reported as incomplete.
// MPI_IN_PLACE is not recorded, and traces of MPICH spell MPI_ANY_SOURCE and MPI_PROC_NULL alike.

#include <algorithm>

#include "mpi_replay/formats/dumpi/translator.hpp"
#include "mpi_replay/formats/formats.hpp"
#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace dumpi {
namespace {

struct Meta {
  std::int64_t ranks = 0;
  std::filesystem::path prefix;
};

Meta read_meta(const std::filesystem::path& path) {
  std::map<std::string, std::string> values;
  for (LineReader lines(path); lines.next();) {
    const std::size_t equals = lines.line().find('=');
    if (equals == std::string_view::npos) lines.refuse("expected key=value");
    values[lower(trim(lines.line().substr(0, equals)))] = trim(lines.line().substr(equals + 1));
  }
  const auto ranks = to_integer(values["numprocs"]);
  if (!ranks || values["fileprefix"].empty()) throw InputError("{}: needs numprocs and fileprefix", path.string());
  // The recorded folder is stale once a trace has been copied.
  return {*ranks, path.parent_path() / std::filesystem::path(values["fileprefix"]).filename()};
}

class Reader {
 public:
  Reader(const std::filesystem::path& anchor, Meta meta)
      : meta_(std::move(meta)), builder_(anchor, "dumpi", meta_.ranks) {}

  std::unique_ptr<Workload> read() {
    std::vector<std::vector<Record>> shaping;
    for_each_rank([&](RankId /*rank*/, RankFile& file, const std::vector<Layout>& layouts) {
      shaping.emplace_back();
      for (Record record; file.next(layouts, record);) {
        if (shapes_communicators(record)) shaping.back().push_back(record);
      }
    });
    const auto made = resolve_communicators(builder_, shaping);
    for_each_rank([&](RankId rank, RankFile& file, const std::vector<Layout>& layouts) {
      Translator translator(builder_, rank, file, made[rank]);
      for (Record record; file.next(layouts, record);) translator.translate(record, call_id(layouts, record.id()));
      translator.close();
      note_file(file, layouts);
    });
    return builder_.finish();
  }

 private:
  [[nodiscard]] std::string path_of(RankId rank) const {
    std::error_code ignored;
    for (const int digits : {4, 1, 2, 3, 5, 6, 7, 8}) {
      std::string path = fmt::format("{}-{:0{}}.bin", meta_.prefix.string(), rank, digits);
      if (std::filesystem::exists(path, ignored)) return path;
    }
    return fmt::format("{}-{:04}.bin", meta_.prefix.string(), rank);
  }

  template <class Visit>
  void for_each_rank(Visit visit) {
    for (RankId rank = 0; rank < builder_.ranks(); ++rank) {
      const std::string path = path_of(rank);
      at_place(fmt::format("{}: rank {}", path, rank), [&] {
        RankFile file(path);
        visit(rank, file, layouts_for(file.version()));
      });
    }
  }

  CallId call_id(const std::vector<Layout>& layouts, std::size_t id) {
    std::optional<CallId>& call = call_ids_[id];
    if (!call) call = builder_.call_id(layouts[id].function.name);
    return *call;
  }

  void note_file(const RankFile& file, const std::vector<Layout>& layouts) {
    if (!file.host().empty()) builder_.add_host(file.host());
    if (!file.has_times()) builder_.approximate("The trace has no times, so there is no compute between calls.");
    if (file.has_threads()) builder_.note_threads();
    for (std::size_t id = 0; id < file.unrecorded().size(); ++id) {
      constexpr std::array harmless{FunctionKind::local, FunctionKind::work, FunctionKind::init, FunctionKind::finalize,
                                    FunctionKind::file};
      if (file.unrecorded()[id] == 0 || !layouts[id].defined) continue;
      if (std::find(harmless.begin(), harmless.end(), layouts[id].function.kind) != harmless.end()) continue;
      builder_.lose(call_id(layouts, id), "dumpi.conf told the tracer to leave it out", file.unrecorded()[id]);
    }
  }

  Meta meta_;
  TraceBuilder builder_;
  std::array<std::optional<CallId>, mpi_call_ids> call_ids_{};
};

}  // namespace
}  // namespace dumpi

TraceFormat dumpi_format() {
  return {"dumpi", "SST DUMPI: a .meta file and one .bin file for each rank",
          [](const std::filesystem::path& path) { return path.extension() == ".meta"; },
          [](const std::filesystem::path& anchor) { return dumpi::Reader(anchor, dumpi::read_meta(anchor)).read(); }};
}

}  // namespace fabrisim
