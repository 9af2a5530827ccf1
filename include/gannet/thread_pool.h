#pragma once

#include <memory>

#include "gannet/shape.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Fork-join parallelism for one Runner. The calling thread works too. Workers start on first use and
/// sleep when idle.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int size() const { return size_; }

  /// Calls `body(item, thread)` for each item in [0, count), where `thread` is below `size()`.
  /// `body` must not throw.
  template <class Body>
  void parallel_for(Index count, const Body& body) {
    if (count > 1 && size_ > 1) {
      share(count, &body, [](const void* erased, Index item, int thread) {
        (*static_cast<const Body*>(erased))(item, thread);
      });
    } else {
      for (Index item = 0; item < count; ++item) body(item, 0);
    }
  }

 private:
  using Invoke = void (*)(const void* body, Index item, int thread);
  class Crew;

  void share(Index count, const void* body, Invoke invoke);
  void forget_crew_after_fork();

  int size_;
  std::unique_ptr<Crew> crew_;
};

}  // namespace gannet

#pragma GCC visibility pop
