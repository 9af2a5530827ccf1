#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gannet/network.h"

namespace gannet {

struct Executable;

struct CompileOptions {
  /// Each node runs on the first of these that takes it.
  std::vector<std::string> backends{"CpuAcc", "CpuRef"};
  /// Off, the network runs node for node as it was built. Integer results are the same either way.
  bool optimize = true;
};

/// An input or output of a Program.
struct PortInfo {
  std::string name;
  TensorType type;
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
};

/// A compiled network. It is immutable, cheap to copy, and safe to share between threads.
class Program {
 public:
  explicit Program(const Network& network, const CompileOptions& options = {});

  const std::vector<PortInfo>& inputs() const { return *inputs_; }

  const std::vector<PortInfo>& outputs() const { return *outputs_; }

  std::vector<Placement> placements() const;

 private:
  friend class Runner;

  std::shared_ptr<const Executable> executable_;
  std::shared_ptr<const std::vector<PortInfo>> inputs_, outputs_;
};

}  // namespace gannet
