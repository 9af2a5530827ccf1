#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "core/require.h"

namespace gannet::opencl {

/// The text of a file in kernels/.
std::string_view source_of(std::string_view file);

/// The one device of the process: the first GPU, or else the first of any kind. `GANNET_OPENCL_DEVICE`
/// narrows the choice to those with that text in their name.
class Device {
 public:
  /// Throws `BackendUnavailable` if there is none.
  static Device& get();

  /// Builds its file on first use, or finds that on disk.
  cl::Kernel kernel(const std::string& file, bool is_real, const char* name);

  cl::CommandQueue make_queue() const { return {context_, device_}; }

  cl::Buffer allocate(std::size_t bytes) const;

  template <class Elements>
  cl::Buffer upload(const Elements& elements) const {
    return upload_bytes(std::as_bytes(std::span{elements}));
  }

  bool divides_exactly() const { return divides_exactly_; }

 private:
  Device();

  cl::Buffer upload_bytes(std::span<const std::byte> bytes) const;
  cl::Program build(const std::string& file, bool is_real) const;

  cl::Device device_;
  cl::Context context_;
  bool divides_exactly_;
  std::mutex mutex_;
  std::map<std::pair<std::string, bool>, cl::Program> programs_;
};

/// Runs `work`, and turns OpenCL's errors into Gannet's.
template <class Thrown = Error, class Work>
auto on_device(const Work& work) try {
  return work();
} catch (const cl::BuildError& error) {
  throw Thrown{"the OpenCL driver cannot build a kernel: " +
               (error.getBuildLog().empty() ? "" : error.getBuildLog()[0].second)};
} catch (const cl::Error& error) {
  const bool is_full = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                       error.err() == CL_OUT_OF_RESOURCES || error.err() == CL_INVALID_BUFFER_SIZE;
  throw Thrown{fmt::format("OpenCL's {} failed with error {}{}", error.what(), error.err(),
                           is_full ? ": the device has too little memory" : "")};
}

}  // namespace gannet::opencl
