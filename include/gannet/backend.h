// The interface between the runtime and a backend.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gannet/graph.h"
#include "gannet/pack_cache.h"
#include "gannet/run_limits.h"
#include "gannet/thread_pool.h"
#include "gannet/uses.h"

#pragma GCC visibility push(default)

namespace gannet {

/// The memory of one run of one kernel. Tensors are dense, and nothing past their ends may be touched.
struct Call {
  /// In the order of `Kernel::inputs`, with null for an absent one.
  std::span<const std::byte* const> inputs;
  std::span<std::byte* const> outputs;
  /// Aligned to 64 bytes. It keeps nothing between calls.
  std::byte* scratch;
  ThreadPool& threads;
  /// A kernel that can run for long checks these now and then.
  const RunLimits& limits;
  /// An equal part for each thread.
  std::span<std::byte> thread_scratch{};

  /// Like `scratch`, but of `Task::thread_scratch_bytes`, and for one thread of the pool.
  std::byte* scratch_of(int thread) const {
    return thread_scratch.data() + thread_scratch.size() / threads.size() * thread;
  }

  template <class T>
  const T* in(std::size_t index) const {
    return index < inputs.size() ? reinterpret_cast<const T*>(inputs[index]) : nullptr;
  }

  template <class T>
  T* out(std::size_t index = 0) const {
    return reinterpret_cast<T*>(outputs[index]);
  }
};

/// A kernel made ready for one set of shapes.
struct Task {
  /// Must not allocate. It is skipped when every output is empty.
  std::function<void(const Call&)> run;
  std::size_t scratch_bytes = 0;
  /// The output has the bytes of the first input. The runtime may let them share memory, and skip `run`.
  bool is_view = false;
  /// Each thread has the same memory for this in every task, so that it stays in the cache of one core.
  std::size_t thread_scratch_bytes = 0;
};

/// What a kernel knows when it is planned: every shape, and the elements of the inputs that are constant or
/// decide a shape. None of it outlives the call to `Kernel::plan`.
class PlanContext {
 public:
  virtual ~PlanContext() = default;
  virtual const TensorType& type(Value value) const = 0;
  virtual Operands operands(const Node& node) const = 0;
  virtual int threads() const = 0;
};

/// Runs one node, or several fused. It is shared by all the Runners of a Program, so it holds the packed
/// weights and never changes.
struct Kernel {
  /// Positions in `Graph::nodes`, ascending.
  std::vector<std::size_t> nodes;
  /// A constant that its nodes read, and that is not listed here, may be freed once the kernel is delivered.
  std::vector<Value> inputs;
  std::vector<Value> outputs;
  std::function<Task(const PlanContext&)> plan;
};

/// Nodes [first, last) of a graph, none of which a backend refused.
struct Partition {
  /// It outlives the kernels.
  const Graph& graph;
  const Uses& uses;
  std::size_t first, last;
  PackCache& cache;
  /// Takes each kernel, in the order to run them.
  std::function<void(Kernel)> deliver;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// Why this backend cannot run `node`, or nothing if it can. Shapes may still be unknown.
  virtual std::optional<std::string> refusal(const Graph& graph, const Node& node) const = 0;

  /// Delivers kernels that cover the partition.
  virtual void compile(const Partition& partition) const = 0;
};

/// What a factory throws if its backend cannot work here. The next one on the caller's list then runs.
class BackendUnavailable : public Error {
 public:
  using Error::Error;
};

using BackendFactory = std::function<std::unique_ptr<Backend>()>;

/// Makes a backend available under `name`, for the whole process. Throws if the name is taken.
void register_backend(const std::string& name, BackendFactory factory);

/// The backends that can work here: built in, registered, or installed as plug-ins.
std::vector<std::string> backend_names();

}  // namespace gannet

#pragma GCC visibility pop
