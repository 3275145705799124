#pragma once

#include <map>
#include <tuple>

#include "models/topology/site/site_fabric.hpp"

/// What the output of ibnetdiscover and of iblinkinfo both come down to. Faults are InputErrors without a place.
namespace fabrisim {

/// One end of a cable. Its kind is 's' for a switch, 'h' for an adapter and 'r' for a router.
struct CableEnd {
  char kind = 0;
  std::uint64_t guid = 0;
  std::uint32_t port = 0;
  std::string description{};
  std::uint32_t lid = 0;

  [[nodiscard]] auto key() const { return std::tuple(kind, guid, port); }
};

class InfinibandCables {
 public:
  /// For a cable that is listed under `near`.
  void add(const CableEnd& near, const CableEnd& far, const SitePlan::Rate& rate);
  /// Its errors and warnings name `path`.
  [[nodiscard]] SitePlan plan(std::string format, const std::string& path, Settings& settings) const;

 private:
  struct Link {
    CableEnd near;
    CableEnd far;
    SitePlan::Rate rate;
    /// Listed under its near end, and not just inferred from the far one.
    bool listed;
  };

  std::map<std::uint64_t, SitePlan::Switch> switches_;
  std::map<std::tuple<char, std::uint64_t, std::uint32_t>, Link> links_;
};

/// From a word such as "4xEDR".
SitePlan::Rate infiniband_rate(std::string_view word);

/// The number at the start of `text`.
std::uint64_t leading_number(std::string_view text, int base);
std::uint32_t leading_port(std::string_view text);
std::uint32_t leading_lid(std::string_view text);
/// Empty if there is no such marker.
std::string_view text_after(std::string_view text, std::string_view marker);

}  // namespace fabrisim
