#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <tuple>

#include "adapters/nnapi/operand_type.h"

namespace gannet::nnapi {

class Compilation;

enum class Side : std::uint8_t { Input, Output };

/// The inputs and outputs that some memory may serve, and the type that they have in common.
class MemoryDescription {
 public:
  void add_role(const Compilation& compilation, Side side, std::uint32_t index, float frequency);
  void set_dimensions(std::span<const std::uint32_t> dimensions);
  void finish();

  bool is_finished() const { return is_finished_; }

  bool has_role(const Compilation& compilation, Side side, std::size_t index) const;

  /// Only once it is finished.
  const OperandType& type() const { return type_.value(); }

 private:
  std::set<std::tuple<std::uint64_t, Side, std::size_t>> roles_;
  std::optional<OperandType> type_;
  Shape shape_ = Shape::any();
  bool is_finished_ = false;
};

class Memory {
 public:
  /// Maps part of a file.
  Memory(std::size_t size, int protection, int fd, std::size_t offset);
  explicit Memory(const MemoryDescription& source);

  /// Throws unless the range is inside, and the protection allows this use.
  std::span<std::byte> range(std::size_t offset, std::size_t length, Side use) const;

  std::size_t size() const { return bytes_.size(); }

  void copy_from(const Memory& source) const;

  /// Set if it was made from a description. Then it is used whole, and cannot be read until it is written.
  std::optional<MemoryDescription> description;
  mutable std::atomic<bool> is_initialized{true};

 private:
  std::shared_ptr<void> owner_;
  std::span<std::byte> bytes_;
  int protection_;
};

}  // namespace gannet::nnapi
