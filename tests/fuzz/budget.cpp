#include <atomic>
#include <cstdlib>
#include <new>

#include "fuzz/fuzz.h"

namespace {

constexpr std::size_t largest_request = 1 << 21;
constexpr std::size_t all_requests = 1 << 27;
std::atomic<bool> is_limited{false};
std::atomic<std::size_t> requested{0};

void* within_budget(std::size_t size, std::size_t alignment) {
  void* memory = nullptr;
  requested += size;
  if ((is_limited && (size > largest_request || requested > all_requests)) ||
      posix_memalign(&memory, alignment, size) != 0) {
    // Leaves room to report the failure.
    requested = all_requests / 2;
    throw std::bad_alloc{};
  }
  return memory;
}

}  // namespace

gannet::fuzz::Budget::Budget() {
  requested = 0;
  is_limited = true;
}

gannet::fuzz::Budget::~Budget() { is_limited = false; }

void* operator new(std::size_t size) { return within_budget(size, alignof(std::max_align_t)); }

void* operator new(std::size_t size, std::align_val_t alignment) {
  return within_budget(size, static_cast<std::size_t>(alignment));
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }

void operator delete(void* memory) noexcept { std::free(memory); }

void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }

void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
