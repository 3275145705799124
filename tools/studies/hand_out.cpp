#include "tools/studies/hand_out.hpp"

#include <mutex>
#include <numeric>

#include "sim/parallel/thread_pool.hpp"

namespace fabrisim {

void for_own_share(std::size_t count, const Execution& execution, std::size_t most_at_once,
                   const std::function<void(std::size_t, const Execution&)>& job) {
  const std::size_t stride = execution.peers != nullptr ? execution.peers->count() : 1;
  const std::size_t workers =
      std::max<std::size_t>(1, std::min({(count + stride - 1) / stride, std::size_t{execution.threads}, most_at_once}));
  std::mutex reporting;
  Execution own = execution.alone();
  own.threads = static_cast<std::uint32_t>(execution.threads / workers);
  if (execution.observe) {
    own.observe = [&](const Result& result) {
      const std::lock_guard lock(reporting);
      execution.observe(result);
    };
  }
  std::atomic<std::size_t> next = execution.peers != nullptr ? execution.peers->self() : 0;
  std::size_t done = 0;
  std::vector<double> under_way(workers);
  const auto report = [&] {
    const double runs =
        static_cast<double>(done) + static_cast<double>(stride) * std::reduce(under_way.begin(), under_way.end());
    if (execution.progress) execution.progress({{}, runs / static_cast<double>(count), done});
  };
  if (count > 0) report();
  ThreadPool(workers).run([&](std::size_t worker) {
    Execution workers_own = own;
    if (execution.progress) {
      workers_own.progress = [&, worker](Progress progress) {
        const std::lock_guard lock(reporting);
        under_way[worker] = std::max(under_way[worker], progress.share);
        report();
      };
    }
    for (std::size_t index = next.fetch_add(stride); index < count; index = next.fetch_add(stride)) {
      try {
        job(index, workers_own);
      } catch (...) {
        next = count;
        throw;
      }
      const std::lock_guard lock(reporting);
      done = std::min(done + stride, count);
      under_way[worker] = 0;
      report();
    }
  });
}

}  // namespace fabrisim
