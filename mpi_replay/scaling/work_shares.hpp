#pragma once

#include "mpi_replay/scaling/loop_nest.hpp"
#include "mpi_replay/scaling/model_text.hpp"

namespace fabrisim::scaling {

/// Shares each recording's computing among the model's steps, as the largest recording's is shared by call site.
class WorkShares {
 public:
  WorkShares(ModelText& model, const std::vector<Nested>& program);

  /// The law of one run of a step that has this `work`. `runs_in` gives the step's runs in a recording. If
  /// `of_busy_rank`, it is the law of what that rank computes beyond the others. Nothing if there is none.
  [[nodiscard]] std::optional<Law> law_of(const std::map<WorkKind, double>& work, WorkKind::Unit unit,
                                          bool of_busy_rank, const std::function<double(const Census&)>& runs_in) const;
  /// The first or the last rank of a role, as a formula for its position, if that computes far more than the others.
  [[nodiscard]] std::optional<std::string> busy_rank(std::uint32_t role) const;
  /// By how much the first role's slowest other rank exceeds the mean, from one collective to the next.
  [[nodiscard]] double imbalance() const { return imbalance_; }

 private:
  enum class Busy : std::uint8_t { none, first, last };

  void add(const std::vector<Nested>& steps);
  void find_usual_amounts(const Census& census);
  void find_imbalance(ModelText& model);
  [[nodiscard]] static std::vector<double> totals_of(const Census& census, std::uint32_t role);
  /// The others' mean, or the busy rank's excess over it.
  [[nodiscard]] double amount_of(const std::vector<double>& by_position, std::uint32_t role, bool of_busy_rank) const;

  const ModelText& model_;
  /// What all steps together have.
  std::map<WorkKind, double> in_steps_;
  /// Those whose times are used, the least oversubscribed first if there is `crowding_`.
  std::vector<const Census*> timed_;
  Crowding crowding_ = Crowding::none;
  std::vector<Busy> busy_;
  /// The mean of the ranks that make the steps' frequent calls. One that lacks a call, as the ends of a pipeline do,
  /// has the same computing before another.
  std::map<const Census*, std::map<WorkKind, double>> usual_;
  double imbalance_ = 0;
};

}  // namespace fabrisim::scaling
