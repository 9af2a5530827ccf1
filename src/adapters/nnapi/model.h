#pragma once

#include <memory>
#include <span>
#include <vector>

#include "adapters/nnapi/memory.h"

namespace gannet::nnapi {

class Model;

enum class Lifetime : std::uint8_t { Temporary, Input, Output, Constant, Omitted, Subgraph };

struct ModelOperand {
  OperandType type;
  Lifetime lifetime = Lifetime::Temporary;
  /// A constant's bytes, and what keeps them, if that is not left to the application.
  std::span<const std::byte> bytes{};
  std::shared_ptr<const void> owner{};
  std::shared_ptr<const Model> subgraph{};
};

struct ModelOperation {
  OperationCode code;
  std::vector<std::uint32_t> inputs, outputs;
};

/// A model as the application built it. Only what the API must refuse early is checked here.
class Model {
 public:
  void add_operand(const ANeuralNetworksOperandType& type);
  void set_scales(std::int32_t index, const ANeuralNetworksSymmPerChannelQuantParams& scales);
  void set_value(std::int32_t index, const void* buffer, std::size_t length);
  void set_value(std::int32_t index, const std::shared_ptr<const Memory>& memory, std::size_t offset,
                 std::size_t length);
  void set_value(std::int32_t index, std::shared_ptr<const Model> subgraph);
  void add_operation(std::int32_t code, std::span<const std::uint32_t> inputs,
                     std::span<const std::uint32_t> outputs);
  void identify(std::span<const std::uint32_t> inputs, std::span<const std::uint32_t> outputs);
  void finish();

  void require_unfinished() const { require_state(!is_finished_, "the model is finished"); }

  void require_finished() const { require_state(is_finished_ && is_valid_, "the model is not finished"); }

  const ModelOperand& operand(Index index) const;

  std::size_t operand_count() const { return operands_.size(); }

  const std::vector<ModelOperation>& operations() const { return operations_; }

  /// The positions of the operations, each after those that it reads.
  const std::vector<std::size_t>& order() const { return order_; }

  const std::vector<std::uint32_t>& ports(Side side) const {
    return side == Side::Input ? inputs_ : outputs_;
  }

 private:
  ModelOperand& settable(std::int32_t index);
  void set_constant(std::int32_t index, std::span<const std::byte> bytes, std::shared_ptr<const void> owner);
  void sort_operations();

  std::vector<ModelOperand> operands_;
  std::vector<ModelOperation> operations_;
  std::vector<std::size_t> order_;
  std::vector<std::uint32_t> inputs_, outputs_;
  /// Of the longest chain of models that this one refers to.
  int depth_ = 0;
  bool is_finished_ = false;
  bool is_valid_ = false;
};

}  // namespace gannet::nnapi
