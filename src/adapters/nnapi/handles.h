// What the API's opaque pointers point to. Objects share what they use, so the order of freeing is free.
#pragma once

#include <future>

#include "adapters/nnapi/execution.h"

struct ANeuralNetworksDevice {
  std::string name;
};

struct ANeuralNetworksMemory {
  std::shared_ptr<const gannet::nnapi::Memory> memory;
};

struct ANeuralNetworksMemoryDesc {
  gannet::nnapi::MemoryDescription description;
};

struct ANeuralNetworksModel {
  std::shared_ptr<gannet::nnapi::Model> model;
};

struct ANeuralNetworksCompilation {
  std::shared_ptr<gannet::nnapi::Compilation> compilation;
};

struct ANeuralNetworksBurst {
  std::shared_ptr<const gannet::nnapi::Compilation> compilation;
  std::mutex in_use{};
};

struct ANeuralNetworksExecution {
  std::shared_ptr<gannet::nnapi::Execution> execution;
};

/// A run in progress, or a sync fence.
struct ANeuralNetworksEvent {
  std::shared_future<void> run;
  std::shared_ptr<const int> fence{};

  /// Throws if the run or the fence failed.
  void wait() const;
};

namespace gannet::nnapi {

/// The backends of a list of devices, which must not be empty or name one twice.
std::vector<std::string> backends_of(const ANeuralNetworksDevice* const* devices, std::uint32_t count);

}  // namespace gannet::nnapi
