#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "journal.hpp"

/// The recorder is a shared library that `fabrisim record` preloads into an MPI program. It defines MPI's functions
/// itself, passes each call on to the real library, and writes what the call did to the rank's journal. This header is
/// the interception; each .cpp file named after a group of MPI calls has their handlers.
namespace fabrisim::recorder {

/// Every argument of MPI's is an integer or a pointer, and on Linux each takes one word. So one signature passes any
/// call on, and a handler names the types of only those that it reads. That also lets us wrap calls that our headers
/// lack.
using Word = std::intptr_t;
using Words = std::array<Word, 13>;

/// A function of the real MPI library.
class Wrapped {
 public:
  explicit constexpr Wrapped(std::string_view name) : name_(name) {}

  [[nodiscard]] const char* name() const { return name_.data(); }
  [[nodiscard]] bool has_large_counts() const { return name_.substr(name_.size() - 2) == "_c"; }
  /// Calls it. The first call looks the symbol up, so that this time is not taken for the program's compute time.
  int operator()(const Words& words) const;

 private:
  using Function = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

  std::string_view name_;
  mutable std::atomic<Function> real_ = nullptr;
};

/// An intercepted call. Its handler looks at the arguments, calls `run`, and then writes what the call did.
class Call {
 public:
  Call(const Wrapped& function, const Words& words, const void* caller, std::uint64_t start)
      : function_(function), words_(words), caller_(reinterpret_cast<std::uintptr_t>(caller)), start_(start) {}

  template <class Value>
  [[nodiscard]] Value get(std::size_t index) const {
    if constexpr (std::is_pointer_v<Value>) {
      return reinterpret_cast<Value>(words_[index]);  // NOLINT(performance-no-int-to-ptr): it was a pointer
    } else {
      return static_cast<Value>(words_[index]);
    }
  }
  [[nodiscard]] MPI_Count count(std::size_t index) const {
    return function_.has_large_counts() ? get<MPI_Count>(index) : get<int>(index);
  }
  /// One of an array of counts.
  [[nodiscard]] MPI_Count count(std::size_t index, int which) const {
    return function_.has_large_counts() ? get<MPI_Count*>(index)[which] : get<int*>(index)[which];
  }
  /// A count, and the datatype that follows it.
  [[nodiscard]] std::uint64_t bytes(std::size_t index) const {
    return bytes_of(count(index), get<MPI_Datatype>(index + 1));
  }
  /// The statuses at argument `index`. If the program passed MPI_STATUS_IGNORE, ours are put in their place.
  MPI_Status* statuses(std::size_t index, int count = 1);

  /// Makes the real call, then locks the journal and opens the call's record. Returns whether the handler should write
  /// more. A poll passes its `flag`; if that comes back 0, the call only joins the present run of failed polls.
  bool run(const int* flag = nullptr);
  /// Like `run`, for a call that starts a request. No other thread's record can come between the call's effect and its
  /// own record.
  bool run_in_order();
  /// For a call that waits for other ranks. If another thread writes a record meanwhile, this call is written as the
  /// requests that `starts` gives and a later wait, and the handler has nothing left to write. Then `amend` may fill in
  /// what was not known at the start.
  bool run_blocking(const std::function<Entries()>& starts, const MPI_Status* status = nullptr,
                    const std::function<void(Entry&)>& amend = {});
  /// Like `run`, for a call during which attribute callbacks may make MPI calls of the program's own.
  bool run_with_callbacks();
  /// For a local call on which programs spin. Only the first of a run is recorded, and the rest counts as computing.
  void run_unless_repeated();
  /// For a local call that we only need to know of.
  void run_unrecorded();
  /// Writes the end of the call's record, if one is open.
  void close_record();
  [[nodiscard]] int result() const { return result_; }
  [[nodiscard]] std::uint64_t start() const { return start_; }
  [[nodiscard]] bool is_skipped() const { return is_skipped_; }

 private:
  void make_real_call();
  bool open_record(const char* name);

  const Wrapped& function_;
  Words words_;
  std::uintptr_t caller_;
  std::uint64_t start_;
  std::uint64_t end_ = 0;
  MPI_Status one_status_{};
  std::vector<MPI_Status> statuses_;
  std::unique_lock<std::mutex> lock_;
  int result_ = MPI_SUCCESS;
  bool has_open_record_ = false;
  bool is_skipped_ = false;
};

/// Records one MPI function.
using Handler = void (*)(Call&);

/// The body of every wrapper, whose return address is `caller`. Returns what the real call returned.
int intercept(const Wrapped& function, const Words& words, const void* caller, Handler handler);

}  // namespace fabrisim::recorder

/// Defines NAME, and PNAME too, since Fortran bindings call that directly.
#define FABRISIM_DEFINE(NAME, ...)                                                                                   \
  extern "C" __attribute__((visibility("default"))) int wrap_##NAME(Word, Word, Word, Word, Word, Word, Word, Word,  \
                                                                    Word, Word, Word, Word, Word) asm(#NAME);        \
  extern "C" int wrap_##NAME(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, \
                             Word l, Word m) {                                                                       \
    static const Wrapped function(#NAME);                                                                            \
    return intercept(function, {a, b, c, d, e, f, g, h, i, j, k, l, m}, __builtin_return_address(0), __VA_ARGS__);   \
  }                                                                                                                  \
  asm(".globl P" #NAME "\n.set P" #NAME ", " #NAME);

#define FABRISIM_WRAP(NAME, ...) FABRISIM_DEFINE(MPI_##NAME, __VA_ARGS__)
#define FABRISIM_WRAP_EXTENSION(NAME, ...) FABRISIM_DEFINE(MPIX_##NAME, __VA_ARGS__)

// With its large-count form. Where a library has none, we must not seem to offer them: mpi4py would call them.
#if MPI_VERSION >= 4
#define FABRISIM_WRAP_COUNTED(NAME, ...) FABRISIM_WRAP(NAME, __VA_ARGS__) FABRISIM_WRAP(NAME##_c, __VA_ARGS__)
#else
#define FABRISIM_WRAP_COUNTED(NAME, ...) FABRISIM_WRAP(NAME, __VA_ARGS__)
#endif
