#include "journal_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace fabrisim::recorder {

bool JournalFile::create(const std::string& path) {
  path_ = path;
  descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (!exists()) std::perror(("fabrisim: not recording " + path).c_str());
  return exists();
}

void JournalFile::append(const void* data, std::size_t bytes) {
  if (has_given_up_) return;
  unwritten_.append(static_cast<const char*>(data), bytes);
  if (unwritten_.size() < flush_at_ || flush() || unwritten_.size() < most_held) return;
  has_given_up_ = true;
  std::string().swap(unwritten_);
}

bool JournalFile::flush() {
  std::size_t done = 0;
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  while (done < unwritten_.size()) {
    // A write at the limit would kill the program.
    if (length_ + done >= limit.rlim_cur) {
      error_ = EFBIG;
      break;
    }
    const ssize_t written = write(descriptor_, unwritten_.data() + done, unwritten_.size() - done);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) {
      error_ = errno;
      break;
    }
    done += static_cast<std::size_t>(written);
  }
  length_ += done;
  unwritten_.erase(0, done);
  flush_at_ = unwritten_.size() + block;
  return unwritten_.empty() && !has_given_up_;
}

void JournalFile::save() {
  if (!flush()) {
    static_cast<void>(std::fprintf(stderr, "fabrisim: cannot write %s: %s\n", path_.c_str(), std::strerror(error_)));
  } else if (close(dup(descriptor_)) != 0) {  // on NFS, this is what shows it to other hosts
    std::perror(("fabrisim: cannot write " + path_).c_str());
  }
}

}  // namespace fabrisim::recorder
