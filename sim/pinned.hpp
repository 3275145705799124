#pragma once

namespace fabrisim {

/// Components that the engine calls back keep their address, so they are neither copied nor moved.
class Pinned {
 public:
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned(Pinned&&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  Pinned& operator=(Pinned&&) = delete;
  virtual ~Pinned() = default;
};

}  // namespace fabrisim
