#include "mpi_replay/formats/recording/finish.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "mpi_replay/formats/recording/archive_writer.hpp"
#include "sim/engine/engine.hpp"

namespace fabrisim {
namespace {

namespace fs = std::filesystem;

class OpenPath : public Pinned {
 public:
  explicit OpenPath(const fs::path& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  ~OpenPath() override { close(descriptor_); }

  /// Until it is closed. Some parallel file systems have no locks, and then we go on without.
  void lock() const { flock(descriptor_, LOCK_EX); }
  /// A network's file system may tell of a full disk only here.
  void save() const {
    if (fsync(descriptor_) != 0 && errno != EINVAL) throw std::system_error(errno, std::generic_category());
  }

 private:
  int descriptor_;
};

Recording replace_journals(const fs::path& folder, const fs::path& draft) {
  fs::remove_all(draft);
  fs::create_directory(draft);
  const Recording recording = recorder::write_archive(journals_in(folder), draft);
  for (const auto& file : fs::recursive_directory_iterator(draft)) OpenPath(file).save();
  for (const char* const name : {"traces", "traces.def", "traces.otf2"}) {
    fs::remove_all(folder / name);
    fs::rename(draft / name, folder / name);
  }
  // In one step, so that no later try finds only some of them.
  fs::rename(journals_in(folder), folder / ".finished");
  return recording;
}

}  // namespace

std::optional<Recording> finish_recording(const fs::path& folder) {
  const OpenPath guard(folder);
  guard.lock();
  if (!exists(journals_in(folder))) return std::nullopt;
  const fs::path draft = journals_in(folder) / "draft";
  std::error_code ignored;
  try {
    const Recording recording = replace_journals(folder, draft);
    fs::remove_all(folder / ".finished", ignored);
    return recording;
  } catch (const InputError&) {
    fs::remove_all(draft, ignored);
    throw;
  } catch (const std::runtime_error& error) {
    fs::remove_all(draft, ignored);
    throw std::runtime_error(fmt::format(
        "cannot write the trace in {0}: {1}. The ranks' journals are kept; once there is room, `fabrisim inspect {0}` "
        "makes the trace from them",
        folder.string(), error.what()));
  }
}

}  // namespace fabrisim
