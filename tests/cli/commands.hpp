#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace fabrisim {

/// For tests of the built program, in a folder that holds `small.yaml`: a torus of 16 nodes with two cores each.
class CommandTest : public testing::Test {
 protected:
  using Json = nlohmann::json;

  CommandTest() {
    folder.write("small.yaml", R"(name: small
topology: {kind: torus, dims: [4, 4]}
links: {bandwidth: 1 GB/s, latency: 100 ns}
packet: {payload: 1000, overhead: 24}
node: {cores: 2}
mpi: {library: ideal, eager_limit: 16 KiB}
)");
  }

  /// What a shell command prints, which must succeed.
  std::string output_of(const std::string& command) {
    const Outcome outcome = shell(folder, command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
    return outcome.out;
  }
  std::string run(const std::string& arguments) { return output_of("fabrisim " + arguments); }
  Json json(const std::string& arguments) { return Json::parse(run(arguments + " --json")); }
  std::string refusal(const std::string& arguments) {
    const Outcome outcome = shell(folder, "fabrisim " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }

  /// One field of each row, as a list.
  static Json column(const Json& rows, const std::string& field) {
    Json cells = Json::array();
    for (const Json& row : rows) cells.push_back(row.at(field));
    return cells;
  }

  Folder folder;
};

}  // namespace fabrisim
