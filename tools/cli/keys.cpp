#include <fmt/format.h>

#include <map>
#include <set>

#include "mpi_replay/scenario/system.hpp"
#include "sim/io/files.hpp"
#include "sim/text.hpp"
#include "tools/cli/command.hpp"

namespace fabrisim {
namespace {

struct DeclaredKey {
  std::set<std::string> fallbacks;
  std::vector<std::string> choices;
  /// By help, the topologies that give it.
  std::map<std::string, std::set<std::string>> helps;
};

/// Keys that repeat for each class of link or switch, traffic class or collective stand once.
std::string family_of(const std::string& key) {
  const std::vector<std::string_view> words = split(key, ".");
  if (words.size() == 3 && words[0] == "links") return fmt::format("links.CLASS.{}", words[2]);
  if (words.size() == 3 && (words[0] == "cost" || words[0] == "power"))
    return fmt::format("{}.{}.CLASS", words[0], words[1]);
  if (key.starts_with("traffic.classes.")) return fmt::format("traffic.classes.NAME.{}", words.back());
  if (key.starts_with("mpi.rules.") || key.starts_with("mpi.collectives.")) return fmt::format("mpi.{}.KIND", words[1]);
  return key;
}

/// A key is declared where it is read, so every kind of machine is loaded.
std::map<std::string, DeclaredKey> declared_keys(const Catalog& catalog) {
  const TemporaryFolder folder;
  const std::string site = folder.path() / "topology.conf";
  write_whole(site, "SwitchName=s Nodes=n[1-2]\n");
  std::vector<std::string> machines = catalog.machines.names();
  machines.push_back(site);
  for (const char* kind : {"hyperx, dims: [2]", "slim-fly, q: 5"}) {
    machines.push_back(folder.path() / fmt::format("{}.yaml", machines.size()));
    write_whole(machines.back(), fmt::format("topology: {{kind: {}, nics_per_switch: 1}}", kind));
  }
  std::map<std::string, DeclaredKey> keys;
  for (const std::string& machine : machines) {
    const std::shared_ptr<const System> system = MachineConfig(catalog.folder).use_machine(machine).resolve();
    for (const auto& [key, fallback, help, choices] : system->settings.declared()) {
      if (help.empty()) continue;
      DeclaredKey& declared = keys[family_of(key)];
      if (!fallback.empty() && key != "name") declared.fallbacks.insert(fallback);
      for (const std::string& word : key == "traffic.default" ? std::vector<std::string>() : choices) {
        if (std::count(declared.choices.begin(), declared.choices.end(), word) == 0) declared.choices.push_back(word);
      }
      declared.helps[help].emplace(system->machine.topology->family());
    }
  }
  return keys;
}

std::string meaning_of(const std::string& key, const DeclaredKey& declared) {
  std::vector<std::string> meanings;
  for (const auto& [help, topologies] : declared.helps) {
    const bool is_shared = !key.starts_with("topology.") || topologies.size() > 3;
    meanings.push_back(is_shared ? help : fmt::format("{}: {}", join({topologies.begin(), topologies.end()}), help));
  }
  return join(meanings, "; ") + (declared.choices.empty() ? "" : ": `" + join(declared.choices, "`, `") + "`");
}

Report list_keys(const Arguments& arguments) {
  Json::array_t rows;
  std::string text =
      "# Machine keys\n\nThis page is the output of `fabrisim keys`. [Machine files](machines.md) says how to write "
      "them.\nThe defaults of `mpi` are those of the [library's profile](libraries.md); `describe --yaml` shows "
      "them.\n\n| key | default | meaning |\n|---|---|---|\n";
  for (const auto& [key, declared] : declared_keys(arguments.catalog())) {
    const std::string fallback = join({declared.fallbacks.begin(), declared.fallbacks.end()}, " or ");
    rows.push_back({{"key", key}, {"default", fallback}, {"help", meaning_of(key, declared)}});
    text += fmt::format("| `{}` | {} | {} |\n", key, fallback, meaning_of(key, declared));
  }
  return {{{"rows", rows}}, text};
}

}  // namespace

Command keys_command() {
  return {"keys", "Print every key of a machine file, with its default", "keys", {}, list_keys};
}

}  // namespace fabrisim
