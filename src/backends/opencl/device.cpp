#include "backends/opencl/device.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "core/digest.h"
#include "gannet/backend.h"

namespace gannet::opencl {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

/// Some drivers hold LLVM, and so does TensorFlow, which makes its copy global. Mixing the two crashes. So
/// the drivers are bound at once, and to their own libraries if there is a clash, before OpenCL's loader
/// opens them.
void load_drivers() {
  const bool clashes = dlsym(RTLD_DEFAULT, "_ZN4llvm2cl6Option11addArgumentEv") != nullptr;
  const std::string folder = variable("OCL_ICD_VENDORS");
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator{folder.empty() ? "/etc/OpenCL/vendors" : folder, ignored}) {
    std::string library;
    if (entry.path().extension() == ".icd" && std::getline(std::ifstream{entry.path()}, library))
      dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | (clashes ? RTLD_DEEPBIND : 0));
  }
}

cl::Device choose_device() {
  load_drivers();
  cl_uint platform_count = 0;
  if (clGetPlatformIDs(0, nullptr, &platform_count) != CL_SUCCESS || platform_count == 0)
    throw BackendUnavailable{"no OpenCL driver is installed"};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  const std::string wanted = variable("GANNET_OPENCL_DEVICE");
  std::vector<std::string> names;
  std::vector<cl::Device> matches;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (names.emplace_back(device.getInfo<CL_DEVICE_NAME>()).find(wanted) != std::string::npos)
        matches.push_back(device);
    }
  }
  if (names.empty()) throw BackendUnavailable{"the OpenCL drivers find no device"};
  if (matches.empty())
    throw BackendUnavailable{
        fmt::format("GANNET_OPENCL_DEVICE is '{}', but the devices are: {}", wanted, fmt::join(names, "; "))};
  return *std::ranges::max_element(matches, {}, [](const cl::Device& device) {
    return device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU;
  });
}

/// Empty if the user has no folder for caches.
std::filesystem::path cache_file(const std::string& name) {
  std::filesystem::path folder = variable("XDG_CACHE_HOME");
  if (folder.empty()) folder = std::filesystem::path{variable("HOME")} / ".cache";
  std::error_code failure;
  if (folder.is_absolute()) create_directories(folder /= "gannet", failure);
  return folder.is_absolute() && !failure ? folder / name : std::filesystem::path{};
}

}  // namespace

Device::Device()
    : device_(choose_device()),
      context_(device_),
      divides_exactly_(
          (device_.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {}

Device& Device::get() {
  // Never destroyed: the driver may have shut down by then.
  static Device* const device = on_device<BackendUnavailable>([] { return new Device; });
  return *device;
}

cl::Program Device::build(const std::string& file, bool is_real) const {
  const std::string source =
      fmt::format("{}{}{}", source_of("jobs.h"), source_of("arithmetic.cl"), source_of(file + ".cl"));
  const std::string options = fmt::format("-cl-std=CL1.2 -w{}{}", is_real ? " -DREAL" : "",
                                          divides_exactly_ ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  const auto digest_of = [](const std::string& text) {
    return Digest{}.add_bytes(std::as_bytes(std::span{text})).words;
  };
  const std::string identity = device_.getInfo<CL_DEVICE_NAME>() + options;
  PackCache cache{cache_file(fmt::format("{}-{:016x}", file, digest_of(identity)[0]))};
  const PackCache::Entry binary =
      cache.get([&] { return digest_of(identity + device_.getInfo<CL_DRIVER_VERSION>() + source); },
                [&] {
                  const cl::Program program{context_, source};
                  program.build(options.c_str());
                  const auto bytes =
                      std::make_shared<std::vector<unsigned char>>(program.getInfo<CL_PROGRAM_BINARIES>()[0]);
                  return PackCache::Entry{{std::as_bytes(std::span{*bytes})}, bytes};
                });
  cache.save();
  const auto* first = reinterpret_cast<const unsigned char*>(binary.parts[0].data());
  cl::Program program{
      context_, {device_}, cl::Program::Binaries{std::vector(first, first + binary.parts[0].size())}};
  program.build(options.c_str());
  return program;
}

cl::Kernel Device::kernel(const std::string& file, bool is_real, const char* name) {
  const std::scoped_lock lock{mutex_};
  cl::Program& program = programs_[{file, is_real}];
  if (program() == nullptr) program = build(file, is_real);
  return {program, name};
}

// OpenCL has no empty buffers.
cl::Buffer Device::allocate(std::size_t bytes) const {
  return {context_, CL_MEM_READ_WRITE, std::max<std::size_t>(bytes, 1)};
}

cl::Buffer Device::upload_bytes(std::span<const std::byte> bytes) const {
  if (bytes.empty()) return allocate(0);
  return {context_, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.size(),
          const_cast<std::byte*>(bytes.data())};
}

}  // namespace gannet::opencl
