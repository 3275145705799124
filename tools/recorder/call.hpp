#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "journal.hpp"

namespace fabrisim::recorder {

/// Every argument of MPI's is an integer or a pointer, and on Linux each takes one word. So one signature passes any
/// call on, and a handler names the types of only those that it reads.
using Word = std::intptr_t;
using Words = std::array<Word, 13>;
using Function = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

/// An intercepted call. Its handler looks at the arguments, calls `run`, and then writes what the call did.
class Call {
 public:
  Call(const char* name, Function real, const Words& words) : name_(name), real_(real), words_(words) {}

  template <class Value>
  [[nodiscard]] Value get(std::size_t index) const {
    if constexpr (std::is_pointer_v<Value>) {
      return reinterpret_cast<Value>(words_[index]);  // NOLINT(performance-no-int-to-ptr): it was a pointer
    } else {
      return static_cast<Value>(words_[index]);
    }
  }
  /// A count, and the datatype that follows it.
  [[nodiscard]] std::uint64_t bytes(std::size_t index) const;
  /// The statuses at `index`, which become our own if the program ignores them.
  MPI_Status* statuses(std::size_t index, int count = 1);

  /// Makes the real call, then holds the journal and opens the call's record. Returns whether there is more to write.
  /// A poll gives its flag, and is folded if that is 0.
  bool run(const int* flag = nullptr);
  /// For a call that starts a request. No other thread's record can come between its effect and its own record.
  bool run_in_order();
  /// For a call that waits for other ranks. If another thread writes a record meanwhile, this call is written as the
  /// requests that `starts` gives and a later wait, and the handler has nothing left to write.
  bool run_blocking(const std::function<Entries()>& starts, const MPI_Status* status = nullptr);
  /// For a call in which attributes' callbacks make MPI calls of the program's own.
  bool run_with_callbacks();
  /// For a local call on which programs spin. Only the first of a run is recorded, and the rest counts as computing.
  void run_unless_repeated();
  /// Closes the record.
  [[nodiscard]] int finish() const;
  [[nodiscard]] int pass_on() const;
  [[nodiscard]] bool found_nothing() const { return found_nothing_; }
  [[nodiscard]] bool is_skipped() const { return is_skipped_; }

 private:
  /// Returns its start.
  std::uint64_t make_real_call();
  bool open_record(const char* name, std::uint64_t start);

  const char* name_;
  Function real_;
  Words words_;
  MPI_Status one_status_{};
  std::vector<MPI_Status> statuses_;
  std::unique_lock<std::mutex> lock_;
  std::uint64_t end_ = 0;
  int result_ = MPI_SUCCESS;
  bool entered_ = false;
  bool found_nothing_ = false;
  bool is_skipped_ = false;
};

using Handler = void (*)(Call&);

Function real_function(const char* name);
int intercept(const char* name, Function real, const Words& words, Handler handler);
std::uint64_t bytes_of(int count, MPI_Datatype type);

}  // namespace fabrisim::recorder

/// Defines MPI_NAME, and PMPI_NAME too, since Open MPI's Fortran bindings call that directly.
#define FABRISIM_WRAP(NAME, ...)                                                                                     \
  extern "C" __attribute__((visibility("default"))) int wrap_##NAME(Word, Word, Word, Word, Word, Word, Word, Word,  \
                                                                    Word, Word, Word, Word, Word) asm("MPI_" #NAME); \
  extern "C" int wrap_##NAME(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, \
                             Word l, Word m) {                                                                       \
    static const Function real = real_function("PMPI_" #NAME);                                                       \
    return intercept("MPI_" #NAME, real, {a, b, c, d, e, f, g, h, i, j, k, l, m}, __VA_ARGS__);                      \
  }                                                                                                                  \
  asm(".globl PMPI_" #NAME "\n.set PMPI_" #NAME ", MPI_" #NAME);
