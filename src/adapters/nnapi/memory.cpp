#include "adapters/nnapi/memory.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <cstring>

#include "adapters/nnapi/compilation.h"
#include "core/buffer.h"
#include "graph/infer.h"

namespace gannet::nnapi {

void MemoryDescription::add_role(const Compilation& compilation, Side side, std::uint32_t index,
                                 float frequency) {
  require_state(!is_finished_, "the description is finished");
  const OperandType& type = compilation.port_type(side, index);
  require(frequency > 0 && frequency <= 1, "the frequency {} is outside (0, 1]", frequency);
  require(!has_role(compilation, side, index), "the description has this role already");
  require(!type_ || (type_->has_elements_of(type) && type_->tensor.quantization == type.tensor.quantization),
          "the roles have different types");
  shape_ = merge_shapes(shape_, type.tensor.shape);
  type_ = type;
  roles_.emplace(compilation.serial(), side, index);
}

void MemoryDescription::set_dimensions(std::span<const std::uint32_t> dimensions) {
  require_state(!is_finished_, "the description is finished");
  const Shape merged = merge_shapes(shape_, open_shape(dimensions));
  merged.count();
  shape_ = merged;
}

void MemoryDescription::finish() {
  require_state(!is_finished_, "the description is finished");
  if (!type_) fail("the description has no role");
  type_->tensor.shape = shape_;
  is_finished_ = true;
}

bool MemoryDescription::has_role(const Compilation& compilation, Side side, std::size_t index) const {
  return roles_.contains({compilation.serial(), side, index});
}

Memory::Memory(std::size_t size, int protection, int fd, std::size_t offset) : protection_(protection) {
  struct stat status{};
  require(size > 0 && fstat(fd, &status) == 0, "the size is zero, or {} is not a file descriptor", fd);
  const auto file_size = static_cast<std::size_t>(status.st_size);
  require(!S_ISREG(status.st_mode) || (offset <= file_size && size <= file_size - offset),
          "{} bytes at {} end past a file of {}", size, offset, file_size);
  void* mapped = mmap(nullptr, size, protection, MAP_SHARED, fd, static_cast<off_t>(offset));
  if (mapped == MAP_FAILED) fail("cannot map the file: {}", std::generic_category().message(errno));
  owner_ = {mapped, [size](void* address) { munmap(address, size); }};
  bytes_ = {static_cast<std::byte*>(mapped), size};
}

Memory::Memory(const MemoryDescription& source)
    : description(source), is_initialized(false), protection_(PROT_READ | PROT_WRITE) {
  require_state(source.is_finished(), "the description is not finished");
  if (!source.type().tensor.shape.is_known())
    throw Failure{ANEURALNETWORKS_OP_FAILED, "the description leaves a size unknown"};
  const auto buffer = std::make_shared<Buffer>(source.type().tensor.bytes());
  bytes_ = *buffer;
  owner_ = buffer;
}

std::span<std::byte> Memory::range(std::size_t offset, std::size_t length, Side use) const {
  require(offset <= size() && length <= size() - offset, "{} bytes at {} end past a memory of {}", length,
          offset, size());
  require((protection_ & (use == Side::Input ? PROT_READ : PROT_WRITE)) != 0, "the memory is not {}",
          use == Side::Input ? "readable" : "writable");
  return bytes_.subspan(offset, length);
}

void Memory::copy_from(const Memory& source) const {
  const bool was_ready = source.is_initialized;
  if (description) is_initialized = false;
  require(was_ready, "the source has never been written");
  require(source.size() == size(), "the memories have {} and {} bytes", source.size(), size());
  if (description && source.description) {
    const OperandType& type = source.description->type();
    require(description->type().has_elements_of(type) && description->type().tensor == type.tensor,
            "the memories have different types");
  }
  std::memmove(range(0, size(), Side::Output).data(), source.range(0, size(), Side::Input).data(), size());
  is_initialized = true;
}

}  // namespace gannet::nnapi
