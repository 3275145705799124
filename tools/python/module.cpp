// The module fabrisim._core, on which the package's Python builds. fabrisim/_core.pyi describes it.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "mpi_replay/replay/deadlock.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "sim/io/files.hpp"
#include "sim/settings/named.hpp"
#include "sim/units/quantity.hpp"
#include "tools/cli/loaded_machine.hpp"
#include "tools/cli/study_file.hpp"
#include "tools/python/call.hpp"
#include "tools/python/written_program.hpp"

namespace fabrisim::python {
namespace {

namespace py = pybind11;
using WithoutGil = py::call_guard<py::gil_scoped_release>;

/// pybind11 cannot hold a pointer to a constant.
struct HeldWorkload {
  std::shared_ptr<const Workload> workload;
};

const std::vector<Command>& commands() {
  static const std::vector<Command> all = all_commands();
  return all;
}

/// A file's own words, in an error or a table, need not be UTF-8.
py::str decoded(std::string_view text) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

/// Numbers go as their bytes with NumPy's name of the type, so that the module needs no NumPy to be built or imported.
py::dict columns_of(const Sheet& sheet) {
  py::dict columns;
  for (const Column& column : sheet.columns) {
    const auto converted = [&]<class Item>(const std::vector<Item>& items) -> py::object {
      if constexpr (std::is_same_v<Item, std::string>) {
        py::list texts;
        for (const std::string& text : items) texts.append(decoded(text));
        return texts;
      } else {
        // Counts are signed too, since a difference of unsigned columns would wrap.
        return py::make_tuple(std::is_integral_v<Item> ? "int64" : "float64",
                              py::bytearray(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)));
      }
    };
    columns[decoded(column.name)] = std::visit(converted, column.values());
  }
  return columns;
}

void bind_errors(py::module_& module) {
  static const py::handle input_error = py::exception<InputError>(module, "InputError", PyExc_ValueError).release();
  static const py::handle deadlock = py::exception<Deadlock>(module, "Deadlock", PyExc_RuntimeError).release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature
  py::register_local_exception_translator([](std::exception_ptr fault) {
    try {
      if (fault) std::rethrow_exception(fault);
    } catch (const Deadlock& error) {
      PyErr_SetObject(deadlock.ptr(), decoded(printable(error.what())).ptr());
    } catch (const InputError& error) {
      PyErr_SetObject(input_error.ptr(), decoded(printable(error.what())).ptr());
    }
  });
}

void bind_commands(py::module_& module) {
  py::class_<Option>(module, "Option")
      .def_readonly("name", &Option::name)
      .def_readonly("value", &Option::value)
      .def_readonly("help", &Option::help)
      .def_readonly("fallback", &Option::fallback)
      .def_property_readonly("kind", [](const Option& option) {
        return std::array{"optional", "required", "repeated", "flag"}.at(static_cast<std::size_t>(option.kind));
      });
  py::class_<Command>(module, "Command")
      .def_readonly("name", &Command::name)
      .def_readonly("help", &Command::help)
      .def_readonly("options", &Command::options);
  module.def("commands", commands, py::return_value_policy::reference);
  module.def("words_of_study", [](const std::string& path) { return words_of_study(path, commands(), {}); });
  module.def("this_program", [] { return this_program().string(); });

  py::class_<Call>(module, "Call")
      .def(py::init([](const Command& command, Arguments::Values values,
                       const std::map<std::string, HeldWorkload>& workloads, decltype(Caller::machines) machines,
                       bool tables) {
        Caller caller{.machines = std::move(machines), .wants_tables = tables};
        for (const auto& [word, held] : workloads) caller.workloads[word] = held.workload;
        return std::make_unique<Call>(command, std::move(values), std::move(caller));
      }))
      .def_static("completing", [](const Answer& brief) { return std::make_unique<Call>(brief); })
      .def("run", &Call::run, WithoutGil())
      .def("cancel", [](Call& call) { call.meter().cancel(); })
      .def("progress", [](Call& call) { return call.meter().text(); })
      .def("take_news", [](Call& call) { return call.meter().take_news(); })
      .def("take_warnings", &Call::take_warnings);
}

void bind_answers(py::module_& module) {
  py::class_<Answer>(module, "Answer")
      .def(py::init([](const std::string& command, const std::string& json) {
        return Answer{{command, FABRISIM_VERSION, parse_json(json), {}, {}}};
      }))
      .def_property_readonly("command", [](const Answer& answer) { return answer.stored.command; })
      .def_property_readonly("text", [](const Answer& answer) { return decoded(answer.text); })
      .def_property_readonly("is_brief", [](const Answer& answer) { return answer.in_full != nullptr; })
      .def_readonly("has_page", &Answer::has_page)
      .def("json", [](const Answer& answer) { return dump_json(answer.stored.summary, JsonStyle::compact); })
      .def("page", &Answer::page, WithoutGil())
      .def("save", [](const Answer& answer, const std::string& folder, bool force) { answer.save(folder, force); })
      .def("sheet_names",
           [](const Answer& answer) {
             std::vector<std::string> names;
             names.reserve(answer.stored.sheets.size());
             for (const Sheet& sheet : answer.stored.sheets) names.push_back(sheet.name);
             return names;
           })
      .def("columns", [](const Answer& answer, const std::string& name) {
        return columns_of(sheet_named(answer.stored.sheets, name));
      });
  module.def("load", [](const std::string& path) { return Answer{read_stored(path), "", true}; });
}

void bind_inputs(py::module_& module) {
  py::class_<LoadedMachine, std::shared_ptr<LoadedMachine>>(module, "Machine")
      .def(py::init([](const std::string& name) {
        return std::make_shared<LoadedMachine>(MachineConfig(data_folder()).use_machine(name));
      }));
  py::class_<HeldWorkload>(module, "Workload")
      .def_property_readonly("name", [](const HeldWorkload& held) { return held.workload->info().name; })
      .def_property_readonly("ranks", [](const HeldWorkload& held) { return held.workload->info().ranks; });
  module.def(
      "load_workload",
      [](const std::string& text, const std::string& region) { return HeldWorkload{load_workload(text, region)}; },
      WithoutGil());
  module.def("parse_bytes", [](const std::string& text) { return parse_bytes(text).count(); });
  module.def("parse_picoseconds", [](const std::string& text) { return parse_time(text).count(); });
}

void bind_programs(py::module_& module) {
  using Kind = WrittenProgram::Kind;
  py::enum_<Kind>(module, "Kind")
      .value("compute", Kind::compute)
      .value("send", Kind::send)
      .value("receive", Kind::receive)
      .value("wait", Kind::wait)
      .value("waitall", Kind::waitall)
      .value("collective", Kind::collective);
  py::class_<WrittenProgram>(module, "Program")
      .def(py::init<std::int64_t>())
      .def("split", &WrittenProgram::split)
      .def("add",
           [](WrittenProgram& program, RankId rank, Kind kind, bool is_blocking, std::uint32_t split, std::int64_t peer,
              std::int64_t size, std::int64_t tag) {
             return program.add(rank, {kind, is_blocking, split, peer, size, tag});
           })
      .def("workload", [](WrittenProgram& program) { return HeldWorkload{program.workload()}; });
  module.def("collective_number",
             [](const std::string& name) { return index_among(names_of(collective_names), name); });
  module.attr("ANY") = MpiRank::any_source;
}

}  // namespace
}  // namespace fabrisim::python

PYBIND11_MODULE(_core, module) {
  using namespace fabrisim::python;
  module.attr("version") = FABRISIM_VERSION;
  bind_errors(module);
  bind_inputs(module);
  bind_programs(module);
  bind_answers(module);
  bind_commands(module);
}
