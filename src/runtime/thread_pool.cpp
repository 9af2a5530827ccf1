// A job is a count of items that any thread may claim. The caller waits only for claimed items, never for
// a worker to turn up, so a worker that is asleep or has lost its core costs nothing.
#include "gannet/thread_pool.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace gannet {
namespace {

/// Long enough to bridge the gap between two kernels, and too short to matter to an idle process.
constexpr std::chrono::microseconds patience{100};

/// Changes in the child of each fork, where the parent's threads do not exist.
int process_generation() {
  static std::atomic<int> generation{0};
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation;
}

}  // namespace

class ThreadPool::Crew {
 public:
  void hire(int threads) {
    for (int thread = 1; thread < threads; ++thread) workers_.emplace_back([this, thread] { serve(thread); });
  }

  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  ~Crew() {
    stopping_ = true;
    wake();
    for (std::thread& worker : workers_) worker.join();
  }

  bool is_of_this_process() const { return generation_ == process_generation(); }

  void share(Index count, const void* body, Invoke invoke) {
    count_ = count;
    body_ = body;
    invoke_ = invoke;
    unfinished_ = count;
    unclaimed_ = count;
    if (sleepers_ > 0) wake();
    work(0);
    while (unfinished_ != 0) std::this_thread::yield();
  }

 private:
  void wake() {
    const std::scoped_lock lock{mutex_};
    alarm_.notify_all();
  }

  void work(int thread) {
    Index left = unclaimed_;
    while (left > 0) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      invoke_(body_, count_ - left, thread);
      --unfinished_;
      left = unclaimed_;
    }
  }

  void serve(int thread) {
    const auto is_wanted = [this] { return unclaimed_ > 0 || stopping_; };
    while (!stopping_) {
      work(thread);
      const auto deadline = std::chrono::steady_clock::now() + patience;
      while (!is_wanted() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
      if (is_wanted()) continue;
      std::unique_lock lock{mutex_};
      ++sleepers_;
      alarm_.wait(lock, is_wanted);
      --sleepers_;
    }
  }

  const int generation_ = process_generation();
  Index count_ = 0;
  const void* body_ = nullptr;
  Invoke invoke_ = nullptr;
  std::atomic<Index> unclaimed_{0};
  std::atomic<Index> unfinished_{0};
  std::atomic<int> sleepers_{0};
  std::atomic<bool> stopping_{false};
  std::mutex mutex_;
  std::condition_variable alarm_;
  std::vector<std::thread> workers_;
};

ThreadPool::ThreadPool(int threads) : size_(threads) {}

ThreadPool::~ThreadPool() { forget_crew_after_fork(); }

void ThreadPool::forget_crew_after_fork() {
  // Its threads cannot be joined and its mutex may be held, so it cannot be destroyed.
  if (crew_ && !crew_->is_of_this_process()) [[maybe_unused]]
    const Crew* abandoned = crew_.release();
}

void ThreadPool::share(Index count, const void* body, Invoke invoke) {
  forget_crew_after_fork();
  if (!crew_) {
    crew_ = std::make_unique<Crew>();
    crew_->hire(size_);
  }
  crew_->share(count, body, invoke);
}

}  // namespace gannet
