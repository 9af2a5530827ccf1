#pragma once

#include <list>
#include <mutex>

#include "adapters/nnapi/translation.h"
#include "gannet/runner.h"

namespace gannet::nnapi {

/// The model compiled for one pattern of inputs, with Runners to lend out.
class Variant {
 public:
  Variant(std::vector<InputFact> facts, Program program)
      : facts(std::move(facts)), program(std::move(program)) {}

  bool suits(std::span<const std::optional<TensorView>> inputs) const;

  Runner borrow();
  void give_back(Runner runner);

  const std::vector<InputFact> facts;
  const Program program;

 private:
  std::mutex mutex_;
  std::vector<Runner> idle_;
};

/// Most models need one Program. Another is compiled when an execution omits different inputs, gives a
/// different rank to one that has none declared, or changes one that is an attribute to Gannet.
class Compilation {
 public:
  /// No `devices` leaves the choice to Gannet.
  Compilation(std::shared_ptr<const Model> model, const std::vector<std::string>& devices);

  void require_unfinished() const { require_state(!is_finished_, "the compilation is finished"); }

  void require_finished() const {
    require_state(is_finished_ && is_valid_, "the compilation is not finished");
  }

  /// Timing and timeouts are for compilations on one chosen device.
  void require_one_device() const {
    require(has_one_device_, "the compilation was not created for exactly one device");
  }

  void set_timeout(std::uint64_t nanoseconds);
  void set_caching(const char* directory, std::span<const std::uint8_t> token);
  void finish();

  const Model& model() const { return *model_; }

  const OperandType& port_type(Side side, Index index) const;

  /// Tells it from every other compilation of the process, even after it is freed.
  std::uint64_t serial() const { return serial_; }

  /// For these inputs, of which an omitted one is nothing.
  std::shared_ptr<Variant> variant_for(std::span<const std::optional<TensorView>> inputs) const;

 private:
  static constexpr std::size_t most_variants = 8;

  std::shared_ptr<Variant> compile(std::vector<InputFact> facts) const;

  std::shared_ptr<const Model> model_;
  CompileOptions options_;
  std::uint64_t serial_;
  std::uint64_t timeout_ = 0;
  bool has_one_device_;
  bool is_finished_ = false;
  bool is_valid_ = false;
  mutable std::mutex mutex_;
  /// The latest used comes first.
  mutable std::list<std::shared_ptr<Variant>> variants_;
};

/// Each input as the model declares it.
std::vector<InputFact> declared_inputs(const Model& model);

/// Whether one of these operands is an input of the model with no complete shape. An execution may give it a
/// rank or omit it, so what fails to translate before then may still work.
bool has_open_input(const Model& model, std::span<const std::uint32_t> operands);

/// By operation: whether these devices can run it.
std::vector<bool> supported_operations(const Model& model, const std::vector<std::string>& devices);

}  // namespace gannet::nnapi
