#include "tools/report/stored.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "sim/error.hpp"
#include "sim/pinned.hpp"

namespace fabrisim {
namespace {

struct Hdf5Fault : std::runtime_error {
  Hdf5Fault() : std::runtime_error("the HDF5 library failed") {}
};

template <class Code>
Code checked(Code code) {
  if (code < 0) throw Hdf5Fault();
  return code;
}

class Id : public Pinned {
 public:
  explicit Id(hid_t id) : id_(checked(id)) {}
  Id(const Id&) = delete;
  Id(Id&&) = delete;
  Id& operator=(const Id&) = delete;
  Id& operator=(Id&&) = delete;
  ~Id() override { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor): it stands for the library's handle

 private:
  hid_t id_;
};

hid_t text_type(std::size_t size) {
  const hid_t type = checked(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, std::max<std::size_t>(size, 1));
  H5Tset_cset(type, H5T_CSET_UTF8);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  return type;
}

hid_t type_of(const Column::Integers& /*values*/) { return H5T_NATIVE_INT64; }
hid_t type_of(const Column::Counts& /*values*/) { return H5T_NATIVE_UINT64; }
hid_t type_of(const Column::Reals& /*values*/) { return H5T_NATIVE_DOUBLE; }

void set_attribute(hid_t owner, const std::string& name, hid_t type, const void* value) {
  checked(H5Awrite(Id(H5Acreate2(owner, name.c_str(), type, Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT)), type,
                   value));
}

// Of variable length, which h5py reads as str.
void set_attribute(hid_t owner, const std::string& name, const std::string& text) {
  const char* const start = text.c_str();
  set_attribute(owner, name, Id(text_type(H5T_VARIABLE)), static_cast<const void*>(&start));
}

void write_text(hid_t group, const std::string& name, const std::string& text) {
  const Id type(text_type(text.size()));
  const Id dataset(
      H5Dcreate2(group, name.c_str(), type, Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str()));
}

void write_values(hid_t group, const std::string& name, hid_t type, hsize_t count, const void* values) {
  const Id layout(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(layout, false);
  // A chunk's index takes more room than a short column.
  if (const hsize_t chunk = std::min<hsize_t>(count, 1 + (1U << 20U) / H5Tget_size(type));
      count * H5Tget_size(type) > 2048) {
    H5Pset_chunk(layout, 1, &chunk);
    H5Pset_shuffle(layout);
    H5Pset_deflate(layout, 3);
  }
  const Id dataset(H5Dcreate2(group, name.c_str(), type, Id(H5Screate_simple(1, &count, nullptr)), H5P_DEFAULT, layout,
                              H5P_DEFAULT));
  if (count > 0) checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

void write_column(hid_t group, const std::string& name, const auto& numbers) {
  write_values(group, name, type_of(numbers), numbers.size(), numbers.data());
}

void write_column(hid_t group, const std::string& name, const Column::Texts& texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  std::string padded;
  padded.reserve(width * texts.size());
  for (const std::string& text : texts) padded.append(text).append(width - text.size(), '\0');
  write_values(group, name, Id(text_type(width)), texts.size(), padded.data());
}

hid_t make_group(hid_t file, const std::string& name) {
  const Id in_order(H5Pcreate(H5P_GROUP_CREATE));
  H5Pset_link_creation_order(in_order, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  return H5Gcreate2(file, name.c_str(), H5P_DEFAULT, in_order, H5P_DEFAULT);
}

void write_sheet(hid_t file, const Sheet& sheet) {
  const Id group(make_group(file, sheet.name));
  for (const Column& column : sheet.columns) {
    std::string name = column.name;
    std::replace(name.begin(), name.end(), '/', '_');
    std::visit([&](const auto& values) { write_column(group, name, values); }, column.values());
    if (column.unit().empty()) continue;
    set_attribute(group, name, column.unit());
    set_attribute(Id(H5Dopen2(group, name.c_str(), H5P_DEFAULT)), "units", column.unit());
  }
}

std::vector<std::string> names_in(hid_t group, H5_index_t order) {
  H5G_info_t info{};
  checked(H5Gget_info(group, &info));
  std::vector<std::string> names;
  for (hsize_t i = 0; i < info.nlinks; ++i) {
    std::string& name = names.emplace_back(static_cast<std::size_t>(checked(H5Lget_name_by_idx(
                                               group, ".", order, H5_ITER_INC, i, nullptr, 0, H5P_DEFAULT))),
                                           '\0');
    H5Lget_name_by_idx(group, ".", order, H5_ITER_INC, i, name.data(), name.size() + 1, H5P_DEFAULT);
  }
  return names;
}

std::string text_attribute(hid_t owner, const char* name) {
  char* start = nullptr;
  checked(H5Aread(Id(H5Aopen(owner, name, H5P_DEFAULT)), Id(text_type(H5T_VARIABLE)), static_cast<void*>(&start)));
  std::string text = start == nullptr ? "" : start;
  H5free_memory(start);
  return text;
}

Column read_column(hid_t group, const std::string& name) {
  const Id dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
  const Id type(H5Dget_type(dataset));
  const auto count = static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(Id(H5Dget_space(dataset)))));
  const std::size_t width = H5Tget_size(type);
  if (static_cast<double>(count) * static_cast<double>(width) > 0x1p34) throw Hdf5Fault();
  const auto numbers = [&](auto values) -> Column {
    values.resize(count);
    if (count > 0) checked(H5Dread(dataset, type_of(values), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    return {name, std::move(values)};
  };
  if (H5Tget_class(type) == H5T_INTEGER)
    return H5Tget_sign(type) == H5T_SGN_NONE ? numbers(Column::Counts()) : numbers(Column::Integers());
  if (H5Tget_class(type) != H5T_STRING) return numbers(Column::Reals());
  std::string padded(count * width, '\0');
  if (count > 0) checked(H5Dread(dataset, Id(text_type(width)), H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()));
  Column::Texts texts;
  for (std::size_t row = 0; row < count; ++row) {
    const std::string_view text = std::string_view(padded).substr(row * width, width);
    texts.emplace_back(text.substr(0, text.find('\0')));
  }
  return {name, std::move(texts)};
}

Sheet read_sheet(hid_t file, const std::string& name) {
  const Id group(H5Gopen2(file, name.c_str(), H5P_DEFAULT));
  Sheet sheet{name};
  for (const std::string& column : names_in(group, H5_INDEX_CRT_ORDER)) {
    sheet.columns.push_back(read_column(group, column));
    if (sheet.columns.back().size() != sheet.rows()) throw Hdf5Fault();
  }
  return sheet;
}

Stored read_file(const std::string& path) {
  const Id file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  std::int64_t version = 0;
  const Id attribute(H5Aopen(file, "format_version", H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) != 1) throw Hdf5Fault();
  checked(H5Aread(attribute, H5T_NATIVE_INT64, &version));
  if (version > stored_format_version) {
    throw InputError("it has format version {}, and this fabrisim reads up to version {}; use a newer one", version,
                     stored_format_version);
  }
  Stored stored{text_attribute(file, "command"), text_attribute(file, "fabrisim_version"), {}, {}, {}};
  stored.summary = parse_json(Sheet{"", {read_column(file, "summary")}}.texts("summary").at(0));
  for (const std::string& name : names_in(file, H5_INDEX_NAME)) {
    if (name != "summary" && name != "scenario") stored.sheets.push_back(read_sheet(file, name));
  }
  const Sheet scenario = read_sheet(file, "scenario");
  for (const Column& text : scenario.columns) stored.scenario[text.name] = scenario.texts(text.name).at(0);
  return stored;
}

}  // namespace

Stored stored_from(const std::string& command, const Report& report) {
  Stored stored{command, FABRISIM_VERSION, report.data, report.scenario, report.sheets};
  if (stored.sheets.empty()) {
    stored.sheets = sheets_of(report.data);
    stored.sheets.pop_back();
  }
  return stored;
}

std::string to_hdf5(const Stored& stored) {
  const Id in_memory(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(in_memory, 1U << 20U, false);
  const Id file(H5Fcreate("/fabrisim result in memory", H5F_ACC_TRUNC, H5P_DEFAULT, in_memory));
  set_attribute(file, "format_version", H5T_NATIVE_INT64, &stored_format_version);
  set_attribute(file, "fabrisim_version", stored.version);
  set_attribute(file, "command", stored.command);
  if (const Json& field = json_field(stored.summary, "seed"); field.is_number_integer()) {
    const auto seed = field.get<std::int64_t>();
    set_attribute(file, "seed", H5T_NATIVE_INT64, &seed);
  }
  if (const double time = json_number(stored.summary, "time_s"); !std::isnan(time))
    set_attribute(file, "time_s", H5T_NATIVE_DOUBLE, &time);
  write_text(file, "summary", dump_json(stored.summary));
  const Id scenario(make_group(file, "scenario"));
  for (const auto& [name, text] : stored.scenario) write_text(scenario, name, text);
  for (const Sheet& sheet : stored.sheets) write_sheet(file, sheet);
  checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
  std::string image(static_cast<std::size_t>(checked(H5Fget_file_image(file, nullptr, 0))), '\0');
  checked(H5Fget_file_image(file, image.data(), image.size()));
  return image;
}

Stored read_stored(const std::string& path) {
  const std::string file = std::filesystem::is_directory(path) ? path + "/result.h5" : path;
  if (!std::filesystem::exists(file))
    throw InputError("{}: there is no such file; `run --out DIR` writes DIR/result.h5", file);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  try {
    return read_file(file);
  } catch (const Hdf5Fault&) {
    throw InputError("{}: this is not a result of fabrisim, or it is damaged", file);
  } catch (const InputError& error) {
    throw InputError("{}: {}", file, error.what());
  }
}

}  // namespace fabrisim
