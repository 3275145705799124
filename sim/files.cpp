#include "sim/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <random>
#include <utility>

#include "sim/error.hpp"
#include "sim/quantity.hpp"

namespace fabrisim {
namespace {

/// Returns 0, or the reason why not.
int write_new(const std::filesystem::path& path, std::string_view content) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) return errno;
  int error = 0;
  while (!content.empty() && error == 0) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0) error = errno;
    if (written > 0) content.remove_prefix(static_cast<std::size_t>(written));
  }
  if (error == 0 && fsync(file) != 0) error = errno;
  return close(file) != 0 && error == 0 ? errno : error;
}

/// Puts off an interrupt until no thread has a partial file. A signal mask would only send it to another thread.
class HeldInterrupts {
 public:
  HeldInterrupts() {
    std::unique_lock lock(mutex);
    released.wait(lock, [] { return holders == 0 || caught == 0; });
    if (holders++ > 0) return;
    struct sigaction note {};
    note.sa_handler = [](int signal) { caught = signal; };
    note.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &note, &before[i]);
  }
  HeldInterrupts(const HeldInterrupts&) = delete;
  HeldInterrupts& operator=(const HeldInterrupts&) = delete;
  ~HeldInterrupts() {
    const std::lock_guard lock(mutex);
    if (--holders > 0) return;
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &before[i], nullptr);
    if (const int signal = caught.exchange(0); signal != 0) static_cast<void>(std::raise(signal));
    released.notify_all();
  }

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
  // Shared, as a process has only one action for each signal.
  static inline std::mutex mutex;
  static inline std::condition_variable released;
  static inline int holders = 0;
  static inline std::atomic<int> caught = 0;
  static inline std::array<struct sigaction, signals.size()> before{};
};

}  // namespace

std::string read_bytes(const std::filesystem::path& path, Bytes limit) {
  std::ifstream file(path, std::ios::binary);
  if (!file || is_directory(path)) throw InputError("{}: cannot read this file", path.string());
  std::error_code unknown;
  const std::uintmax_t size = file_size(path, unknown);
  std::string whole;
  for (std::array<char, 65536> block{}; file.read(block.data(), block.size()).gcount() > 0;) {
    whole.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (std::cmp_greater(unknown ? whole.size() : size, limit.count()))
      throw InputError("{}: past the limit of {} for such a file", path.string(), show(limit));
  }
  if (file.bad()) throw InputError("{}: reading failed", path.string());
  return whole;
}

void write_whole(const std::filesystem::path& path, std::string_view content) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  // A device or a pipe cannot be replaced.
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    if (!(std::ofstream(path, std::ios::binary) << content << std::flush))
      throw std::runtime_error("cannot write " + path.string());
    return;
  }
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  fs::create_directories(target.parent_path(), ignored);
  const fs::path partial = target.parent_path() / fmt::format(".partial-{:08x}", std::random_device()());
  const HeldInterrupts held;
  int error = write_new(partial, content);
  if (error == 0 && std::rename(partial.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) fs::remove(partial, ignored);
  if (error != 0) throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), std::strerror(error)));
}

TemporaryFolder::TemporaryFolder(const std::string& prefix) {
  std::string name = std::filesystem::temp_directory_path() / (prefix + "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path this_program() { return std::filesystem::canonical("/proc/self/exe"); }

}  // namespace fabrisim
