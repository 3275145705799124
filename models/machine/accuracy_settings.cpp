#include "models/machine/accuracy_settings.hpp"

namespace fabrisim {

std::optional<Accuracy> read_accuracy(Settings& settings, const std::string& section) {
  const Parameter of{section + ".of", "",
                     "the real machine that the other keys of this section were found on, or `none`"};
  if (!settings.has(of) && settings.names_in(section).empty()) return std::nullopt;
  const Accuracy accuracy{
      settings.text(of),
      settings.number({section + ".low", "0.8", "one measurement in ten is below this multiple of its prediction"},
                      {0.001, 1}),
      settings.number({section + ".high", "2.5", "and one in ten above this"}, {1, 1000}),
      settings.number({section + ".median", "0", "of the errors of predictions that were not fitted"}, {0, 1000}),
      settings.number({section + ".p90", "0", "nine in ten of those are within this"}, {0, 1000}),
      settings.count({section + ".points", "0", "how many there were"}, {0, 1 << 30}),
      settings.count({section + ".nodes", "0", "the most nodes of a measured job"}, {0, 1 << 30}),
      settings.count({section + ".ppn", "0", "the most ranks a node of a measured job"}, {0, 1 << 30}),
      settings.flag({section + ".gpu", "false", "some had their buffers on GPUs"}),
      settings.flag({section + ".collectives", "true", "some were of collectives"})};
  return accuracy.of == "none" ? std::nullopt : std::optional(accuracy);
}

}  // namespace fabrisim
