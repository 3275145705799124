#pragma once

#include <gtest/gtest.h>
#include <hdf5.h>

#include <numeric>

#include "sim/pinned.hpp"

namespace fabrisim {

/// Reads a result as a user's script would, with nothing of ours.
class Hdf5File : public Pinned {
 public:
  explicit Hdf5File(const std::string& path) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    file_ = H5Fopen(path.c_str(), H5F_ACC_RDWR, access);
    H5Pclose(access);
  }
  ~Hdf5File() override { H5Fclose(file_); }

  [[nodiscard]] hid_t id() const { return file_; }
  [[nodiscard]] hid_t dataset(const std::string& name) const { return H5Dopen2(file_, name.c_str(), H5P_DEFAULT); }
  [[nodiscard]] hid_t version() const { return H5Aopen(file_, "format_version", H5P_DEFAULT); }

  [[nodiscard]] std::vector<double> numbers(const std::string& name) const {
    const hssize_t count = H5Sget_simple_extent_npoints(H5Dget_space(dataset(name)));
    std::vector<double> values(static_cast<std::size_t>(std::max<hssize_t>(count, 0)));
    EXPECT_GE(H5Dread(dataset(name), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), 0) << name;
    return values;
  }
  [[nodiscard]] double sum(const std::string& name) const {
    const std::vector<double> values = numbers(name);
    return std::accumulate(values.begin(), values.end(), 0.0);
  }
  [[nodiscard]] std::string attribute(const char* owner, const char* name) const {
    const hid_t attribute = H5Aopen_by_name(file_, owner, name, H5P_DEFAULT, H5P_DEFAULT);
    char* start = nullptr;
    if (H5Aread(attribute, H5Aget_type(attribute), static_cast<void*>(&start)) < 0) return "";
    std::string text = start;
    H5free_memory(start);
    return text;
  }

 private:
  hid_t file_ = 0;
};

}  // namespace fabrisim
