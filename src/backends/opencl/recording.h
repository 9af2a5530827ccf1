#pragma once

#include <vector>

#include "backends/opencl/device.h"
#include "gannet/backend.h"

namespace gannet::opencl {

/// One kernel with its arguments.
struct Launch {
  template <class... Arguments>
  Launch(const char* file, bool is_real, const char* name, Index items, const Arguments&... arguments)
      : kernel(Device::get().kernel(file, is_real, name)), items(items) {
    cl_uint index = 0;
    (bind(index++, arguments), ...);
  }

  cl::Kernel kernel;
  Index items;

 private:
  template <class T>
  void bind(cl_uint index, const T& argument) {
    kernel.setArg(index, argument);
    // A kernel does not keep its buffers alive.
    if constexpr (std::is_same_v<T, cl::Buffer>) buffers_.push_back(argument);
  }

  std::vector<cl::Buffer> buffers_;
};

/// A partition made ready for one set of shapes: its copies to the device, its kernels, and its copies back.
class Recording {
 public:
  struct Transfer {
    cl::Buffer buffer;
    std::size_t bytes;
  };

  /// In the order of the call's.
  std::vector<Transfer> inputs, outputs;

  void add(Launch launch) { loops_.push_back({{std::move(launch)}, {}}); }

  /// The first argument of each is set to the turn.
  void repeat(Index turns, std::vector<Launch> launches) { loops_.push_back({std::move(launches), turns}); }

  void play(const Call& call);

 private:
  struct Loop {
    std::vector<Launch> launches;
    std::optional<Index> turns;
  };

  void enqueue(const Call& call);

  cl::CommandQueue queue_ = Device::get().make_queue();
  std::vector<Loop> loops_;
};

}  // namespace gannet::opencl
