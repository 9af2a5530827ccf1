#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "gannet/network.h"

#pragma GCC visibility push(default)

namespace gannet {

struct Executable;

struct CompileOptions {
  /// Each node runs on the first of these that takes it. An entry with a slash is the path of a plug-in.
  std::vector<std::string> backends{"CpuAcc", "CpuRef"};
  /// Off, the network runs node for node as it was built. Integer results are the same either way.
  bool optimize = true;
  /// Where to keep packed weights, so that compiling the same model again is faster. The file is made, or
  /// remade if it is stale or damaged. It must be trusted like the program itself.
  std::filesystem::path cache_file{};
  /// Copies the constants that runs still need, so that the Program never again reads the network's memory.
  bool copy_constants = false;
};

/// An input, output or state variable of a Program.
struct PortInfo {
  std::string name;
  TensorType type;
  /// In the optimized network.
  Value value{};
};

/// Where one node of the optimized network runs.
struct Placement {
  int number = 0;
  std::string name;
  std::string op;
  std::vector<TensorType> results;
  std::string backend;
  /// Nodes with the same kernel number are fused.
  std::size_t kernel = 0;
  /// Why each earlier backend refused, as "CpuAcc: reason".
  std::vector<std::string> refusals;
  /// How many If and While nodes it is inside. Those have no backend, and their nodes follow them.
  int depth = 0;
  /// The values that it reads and writes, other than constants. Each subgraph numbers its own.
  std::vector<Value> inputs{}, outputs{};
};

/// A compiled network. It is immutable, cheap to copy, and safe to share between threads.
class Program {
 public:
  /// Moving the network in lets its weights be freed as they are packed.
  explicit Program(Network network, const CompileOptions& options = {});

  const std::vector<PortInfo>& inputs() const { return ports_->inputs; }

  const std::vector<PortInfo>& outputs() const { return ports_->outputs; }

  /// Empty unless the model holds state.
  const std::vector<PortInfo>& states() const { return ports_->states; }

  std::vector<Placement> placements() const;

 private:
  friend class Runner;

  struct Ports {
    std::vector<PortInfo> inputs, outputs, states;
  };

  std::shared_ptr<const Executable> executable_;
  std::shared_ptr<const Ports> ports_;
};

}  // namespace gannet

#pragma GCC visibility pop
