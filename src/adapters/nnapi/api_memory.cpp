#include "adapters/nnapi/handles.h"

using namespace gannet;
using namespace gannet::nnapi;

int ANeuralNetworksMemory_createFromFd(size_t size, int protection, int fd, size_t offset,
                                       ANeuralNetworksMemory** memory) {
  return creating(memory, [&] { return std::make_shared<Memory>(size, protection, fd, offset); });
}

int ANeuralNetworksMemory_createFromAHardwareBuffer(const AHardwareBuffer* buffer,
                                                    ANeuralNetworksMemory** memory) {
  return guarded([&] {
    require_given(buffer, memory);
    *memory = nullptr;
    throw Failure{ANEURALNETWORKS_UNMAPPABLE, "hardware buffers exist only on Android"};
  });
}

int ANeuralNetworksMemory_createFromDesc(const ANeuralNetworksMemoryDesc* description,
                                         ANeuralNetworksMemory** memory) {
  return creating(memory, [&] {
    require_given(description);
    return std::make_shared<Memory>(description->description);
  });
}

int ANeuralNetworksMemory_copy(const ANeuralNetworksMemory* source, const ANeuralNetworksMemory* target) {
  return guarded([&] {
    require_given(source, target);
    target->memory->copy_from(*source->memory);
  });
}

void ANeuralNetworksMemory_free(ANeuralNetworksMemory* memory) { delete memory; }

int ANeuralNetworksMemoryDesc_create(ANeuralNetworksMemoryDesc** description) {
  return creating(description, [&] { return MemoryDescription{}; });
}

int ANeuralNetworksMemoryDesc_addInputRole(ANeuralNetworksMemoryDesc* description,
                                           const ANeuralNetworksCompilation* compilation, uint32_t index,
                                           float frequency) {
  return guarded([&] {
    require_given(description, compilation);
    description->description.add_role(*compilation->compilation, Side::Input, index, frequency);
  });
}

int ANeuralNetworksMemoryDesc_addOutputRole(ANeuralNetworksMemoryDesc* description,
                                            const ANeuralNetworksCompilation* compilation, uint32_t index,
                                            float frequency) {
  return guarded([&] {
    require_given(description, compilation);
    description->description.add_role(*compilation->compilation, Side::Output, index, frequency);
  });
}

int ANeuralNetworksMemoryDesc_setDimensions(ANeuralNetworksMemoryDesc* description, uint32_t rank,
                                            const uint32_t* dimensions) {
  return guarded([&] {
    require_given(description);
    description->description.set_dimensions(list_of(dimensions, rank));
  });
}

int ANeuralNetworksMemoryDesc_finish(ANeuralNetworksMemoryDesc* description) {
  return guarded([&] {
    require_given(description);
    description->description.finish();
  });
}

void ANeuralNetworksMemoryDesc_free(ANeuralNetworksMemoryDesc* description) { delete description; }
