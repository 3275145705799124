#include "models/observers/timeline_observer.hpp"

namespace fabrisim {

void TimelineObserver::on_whole_message(PortId link, Bytes bytes) {
  timeline_.add(first_link_class_series + machine_.class_at(link), engine_.now(), bytes.count());
}

void TimelineObserver::on_compute(RankId /*rank*/, Time end) { timeline_.cover(computing_series, engine_.now(), end); }

void TimelineObserver::on_library_work(RankId /*rank*/, Time start) {
  timeline_.cover(library_series, start, engine_.now());
}

// The computing was counted when it began, so the interrupted stretch moves to its end.
void TimelineObserver::on_compute_delayed(RankId /*rank*/, Time start, Time end) {
  timeline_.cover(computing_series, start, engine_.now(), -1);
  timeline_.cover(computing_series, end - (engine_.now() - start), end);
}

}  // namespace fabrisim
