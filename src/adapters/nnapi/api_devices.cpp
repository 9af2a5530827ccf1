#include <algorithm>

#include "adapters/nnapi/handles.h"
#include "gannet/gannet.h"

using namespace gannet;
using namespace gannet::nnapi;

namespace {

constexpr std::int64_t feature_level = ANEURALNETWORKS_FEATURE_LEVEL_8;

std::vector<ANeuralNetworksDevice>& all_devices() {
  static std::vector<ANeuralNetworksDevice> devices = [] {
    std::vector<ANeuralNetworksDevice> result;
    for (const std::string& name : backend_names()) result.push_back({name});
    return result;
  }();
  return devices;
}

template <class T, class Property>
int get(const ANeuralNetworksDevice* device, T* result, const Property& property,
        const std::source_location& place = std::source_location::current()) {
  return guarded(
      [&] {
        require_given(device, result);
        *result = property();
      },
      place);
}

}  // namespace

std::vector<std::string> gannet::nnapi::backends_of(const ANeuralNetworksDevice* const* devices,
                                                    std::uint32_t count) {
  require_given(devices);
  require(count > 0, "the list of devices is empty");
  std::vector<std::string> names;
  for (const ANeuralNetworksDevice* device : std::span{devices, count}) {
    require_given(device);
    require(std::ranges::count(names, device->name) == 0, "device {} is listed twice", device->name);
    names.push_back(device->name);
  }
  // The API's list is a set, and the reference backend is the last resort.
  std::ranges::stable_partition(names, [](const std::string& name) { return name != "CpuRef"; });
  return names;
}

int64_t ANeuralNetworks_getRuntimeFeatureLevel() { return feature_level; }

uint64_t ANeuralNetworks_getDefaultLoopTimeout() { return default_loop_timeout.count(); }

uint64_t ANeuralNetworks_getMaximumLoopTimeout() { return longest_loop_timeout.count(); }

int ANeuralNetworks_getDeviceCount(uint32_t* count) {
  return guarded([&] {
    require_given(count);
    *count = all_devices().size();
  });
}

int ANeuralNetworks_getDevice(uint32_t index, ANeuralNetworksDevice** device) {
  return guarded([&] {
    require_given(device);
    require(index < all_devices().size(), "there is no device {}", index);
    *device = &all_devices()[index];
  });
}

int ANeuralNetworksDevice_getName(const ANeuralNetworksDevice* device, const char** name) {
  return get(device, name, [&] { return device->name.c_str(); });
}

int ANeuralNetworksDevice_getType(const ANeuralNetworksDevice* device, int32_t* type) {
  return get(device, type, [&] {
    if (device->name.starts_with("Gpu")) return ANEURALNETWORKS_DEVICE_GPU;
    return device->name.starts_with("Cpu") ? ANEURALNETWORKS_DEVICE_CPU : ANEURALNETWORKS_DEVICE_OTHER;
  });
}

int ANeuralNetworksDevice_getVersion(const ANeuralNetworksDevice* device, const char** version) {
  static const std::string text{gannet::version()};
  return get(device, version, [] { return text.c_str(); });
}

int ANeuralNetworksDevice_getFeatureLevel(const ANeuralNetworksDevice* device, int64_t* level) {
  return get(device, level, [] { return feature_level; });
}

int ANeuralNetworksDevice_getExtensionSupport(const ANeuralNetworksDevice* device, const char* extension,
                                              bool* supported) {
  return get(device, supported, [&] {
    require_given(extension);
    return false;
  });
}

int ANeuralNetworksDevice_wait(const ANeuralNetworksDevice* device) {
  return guarded([&] { require_given(device); });
}
