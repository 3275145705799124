#include "sim/io/byte_reader.hpp"

#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "sim/error.hpp"
#include "sim/io/files.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {

ByteReader::ByteReader(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw InputError("cannot be read: {}", std::strerror(errno));
  gzbuffer(file_.get(), 1U << 16U);
  note_read(path);
}

std::string_view ByteReader::read(std::size_t count) {
  if (buffer_.size() < count) buffer_.resize(count);
  const std::size_t got = gzfread(buffer_.data(), 1, count, file_.get());
  int fault = Z_OK;
  gzerror(file_.get(), &fault);
  if (fault == Z_ERRNO) throw InputError("cannot be read: {}", std::strerror(errno));
  if (fault == Z_BUF_ERROR) throw InputError("the gzip archive ends early; is the file whole?");
  if (fault != Z_OK) throw InputError("the gzip archive is damaged");
  const Bytes before = offset_;
  offset_ += Bytes(static_cast<std::int64_t>(got));
  if (offset_ > file_limit) throw InputError("it is past the limit of {}; record fewer steps", show(file_limit));
  // The packed offset costs a system call.
  constexpr std::int64_t stride = mebibytes(32).count();
  if (before.count() / stride != offset_.count() / stride && offset_.count() / ratio_limit > gzoffset(file_.get()))
    throw InputError("it unpacks past the limit of {} times its size; if it is a real trace, unpack it first",
                     ratio_limit);
  return {buffer_.data(), got};
}

std::string unpacked_head(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
  const std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file(gzopen(path.c_str(), "rbe"), gzclose);
  std::string head(std::size_t{1} << 16U, '\0');
  head.resize(file ? gzfread(head.data(), 1, head.size(), file.get()) : 0);
  return head;
}

}  // namespace fabrisim
