#include "adapters/nnapi/handles.h"

using namespace gannet;
using namespace gannet::nnapi;

int ANeuralNetworksCompilation_create(ANeuralNetworksModel* model, ANeuralNetworksCompilation** compilation) {
  return creating(compilation, [&] {
    require_given(model);
    return std::make_shared<Compilation>(model->model, std::vector<std::string>{});
  });
}

int ANeuralNetworksCompilation_createForDevices(ANeuralNetworksModel* model,
                                                const ANeuralNetworksDevice* const* devices,
                                                uint32_t device_count,
                                                ANeuralNetworksCompilation** compilation) {
  return creating(compilation, [&] {
    require_given(model);
    return std::make_shared<Compilation>(model->model, backends_of(devices, device_count));
  });
}

int ANeuralNetworksCompilation_setPreference(ANeuralNetworksCompilation* compilation, int32_t preference) {
  return guarded([&] {
    require_given(compilation);
    compilation->compilation->require_unfinished();
    require(preference >= ANEURALNETWORKS_PREFER_LOW_POWER &&
                preference <= ANEURALNETWORKS_PREFER_SUSTAINED_SPEED,
            "there is no preference {}", preference);
  });
}

int ANeuralNetworksCompilation_setPriority(ANeuralNetworksCompilation* compilation, int priority) {
  return guarded([&] {
    require_given(compilation);
    compilation->compilation->require_unfinished();
    require(priority == ANEURALNETWORKS_PRIORITY_LOW || priority == ANEURALNETWORKS_PRIORITY_MEDIUM ||
                priority == ANEURALNETWORKS_PRIORITY_HIGH,
            "there is no priority {}", priority);
  });
}

int ANeuralNetworksCompilation_setTimeout(ANeuralNetworksCompilation* compilation, uint64_t nanoseconds) {
  return guarded([&] {
    require_given(compilation);
    compilation->compilation->set_timeout(nanoseconds);
  });
}

int ANeuralNetworksCompilation_setCaching(ANeuralNetworksCompilation* compilation, const char* directory,
                                          const uint8_t* token) {
  return guarded([&] {
    require_given(compilation, directory, token);
    compilation->compilation->set_caching(directory, {token, ANEURALNETWORKS_BYTE_SIZE_OF_CACHE_TOKEN});
  });
}

int ANeuralNetworksCompilation_finish(ANeuralNetworksCompilation* compilation) {
  return guarded([&] {
    require_given(compilation);
    compilation->compilation->finish();
  });
}

int ANeuralNetworksCompilation_getPreferredMemoryAlignmentForInput(
    const ANeuralNetworksCompilation* compilation, uint32_t index, uint32_t* bytes) {
  return guarded([&] {
    require_given(compilation, bytes);
    *bytes = 0;
    compilation->compilation->port_type(Side::Input, index);
    *bytes = buffer_alignment;
  });
}

int ANeuralNetworksCompilation_getPreferredMemoryAlignmentForOutput(
    const ANeuralNetworksCompilation* compilation, uint32_t index, uint32_t* bytes) {
  return guarded([&] {
    require_given(compilation, bytes);
    *bytes = 0;
    compilation->compilation->port_type(Side::Output, index);
    *bytes = buffer_alignment;
  });
}

int ANeuralNetworksCompilation_getPreferredMemoryPaddingForInput(
    const ANeuralNetworksCompilation* compilation, uint32_t index, uint32_t* bytes) {
  return guarded([&] {
    require_given(compilation, bytes);
    *bytes = 0;
    compilation->compilation->port_type(Side::Input, index);
    *bytes = 1;
  });
}

int ANeuralNetworksCompilation_getPreferredMemoryPaddingForOutput(
    const ANeuralNetworksCompilation* compilation, uint32_t index, uint32_t* bytes) {
  return guarded([&] {
    require_given(compilation, bytes);
    *bytes = 0;
    compilation->compilation->port_type(Side::Output, index);
    *bytes = 1;
  });
}

void ANeuralNetworksCompilation_free(ANeuralNetworksCompilation* compilation) { delete compilation; }

int ANeuralNetworksBurst_create(ANeuralNetworksCompilation* compilation, ANeuralNetworksBurst** burst) {
  return creating(burst, [&] {
    require_given(compilation);
    compilation->compilation->require_finished();
    return compilation->compilation;
  });
}

void ANeuralNetworksBurst_free(ANeuralNetworksBurst* burst) { delete burst; }
