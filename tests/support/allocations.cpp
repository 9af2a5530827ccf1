#include "support/allocations.h"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> total{0};
std::atomic<std::size_t> live{0};
std::atomic<std::int64_t> until_failure{-1};

void* allocate(std::size_t size, std::size_t alignment) {
  total += size;
  void* memory = nullptr;
  const std::int64_t turns = until_failure >= 0 ? until_failure.fetch_sub(1) : -1;
  if (turns == 0 || posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc{};
  live += malloc_usable_size(memory);
  return memory;
}

void release(void* memory) {
  if (memory != nullptr) live -= malloc_usable_size(memory);
  std::free(memory);
}

}  // namespace

std::size_t gannet::test::allocated_bytes() { return total; }

std::size_t gannet::test::live_bytes() { return live; }

bool gannet::test::fail_allocation_after(std::int64_t count) { return until_failure.exchange(count) >= 0; }

void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(size);
} catch (const std::bad_alloc&) {
  return nullptr;
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}

void operator delete(void* memory) noexcept { release(memory); }

void operator delete(void* memory, std::size_t /*size*/) noexcept { release(memory); }

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { release(memory); }

void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  release(memory);
}
