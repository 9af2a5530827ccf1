#include <algorithm>

#include "adapters/nnapi/handles.h"

using namespace gannet;
using namespace gannet::nnapi;

int ANeuralNetworksModel_create(ANeuralNetworksModel** model) {
  return creating(model, [&] { return std::make_shared<Model>(); });
}

int ANeuralNetworksModel_addOperand(ANeuralNetworksModel* model, const ANeuralNetworksOperandType* type) {
  return guarded([&] {
    require_given(model, type);
    model->model->add_operand(*type);
  });
}

int ANeuralNetworksModel_setOperandSymmPerChannelQuantParams(
    ANeuralNetworksModel* model, int32_t index, const ANeuralNetworksSymmPerChannelQuantParams* scales) {
  return guarded([&] {
    require_given(model, scales);
    model->model->set_scales(index, *scales);
  });
}

int ANeuralNetworksModel_setOperandValue(ANeuralNetworksModel* model, int32_t index, const void* buffer,
                                         size_t length) {
  return guarded([&] {
    require_given(model);
    model->model->set_value(index, buffer, length);
  });
}

int ANeuralNetworksModel_setOperandValueFromMemory(ANeuralNetworksModel* model, int32_t index,
                                                   const ANeuralNetworksMemory* memory, size_t offset,
                                                   size_t length) {
  return guarded([&] {
    require_given(model, memory);
    model->model->set_value(index, memory->memory, offset, length);
  });
}

int ANeuralNetworksModel_setOperandValueFromModel(ANeuralNetworksModel* model, int32_t index,
                                                  const ANeuralNetworksModel* value) {
  return guarded([&] {
    require_given(model, value);
    model->model->set_value(index, value->model);
  });
}

int ANeuralNetworksModel_addOperation(ANeuralNetworksModel* model, ANeuralNetworksOperationType type,
                                      uint32_t input_count, const uint32_t* inputs, uint32_t output_count,
                                      const uint32_t* outputs) {
  return guarded([&] {
    require_given(model, inputs, outputs);
    model->model->add_operation(type, {inputs, input_count}, {outputs, output_count});
  });
}

int ANeuralNetworksModel_identifyInputsAndOutputs(ANeuralNetworksModel* model, uint32_t input_count,
                                                  const uint32_t* inputs, uint32_t output_count,
                                                  const uint32_t* outputs) {
  return guarded([&] {
    require_given(model);
    model->model->identify(list_of(inputs, input_count), list_of(outputs, output_count));
  });
}

int ANeuralNetworksModel_relaxComputationFloat32toFloat16(ANeuralNetworksModel* model, bool allow) {
  return guarded([&] {
    require_given(model);
    // It permits less precision, and asks for none.
    static_cast<void>(allow);
    model->model->require_unfinished();
  });
}

int ANeuralNetworksModel_finish(ANeuralNetworksModel* model) {
  return guarded([&] {
    require_given(model);
    model->model->finish();
  });
}

int ANeuralNetworksModel_getSupportedOperationsForDevices(const ANeuralNetworksModel* model,
                                                          const ANeuralNetworksDevice* const* devices,
                                                          uint32_t device_count, bool* supported) {
  return guarded([&] {
    require_given(model, supported);
    const std::vector<std::string> backends = backends_of(devices, device_count);
    model->model->require_finished();
    std::ranges::copy(supported_operations(*model->model, backends), supported);
  });
}

int ANeuralNetworksModel_getExtensionOperandType(ANeuralNetworksModel* model, const char* extension,
                                                 uint16_t code, int32_t* type) {
  return guarded([&] {
    require_given(model, extension, type);
    fail("there is no extension '{}', nor its code {}", extension, code);
  });
}

int ANeuralNetworksModel_getExtensionOperationType(ANeuralNetworksModel* model, const char* extension,
                                                   uint16_t code, ANeuralNetworksOperationType* type) {
  return guarded([&] {
    require_given(model, extension, type);
    fail("there is no extension '{}', nor its code {}", extension, code);
  });
}

int ANeuralNetworksModel_setOperandExtensionData(ANeuralNetworksModel* model, int32_t index, const void* data,
                                                 size_t length) {
  return guarded([&] {
    require_given(model);
    list_of(static_cast<const std::byte*>(data), length);
    model->model->require_unfinished();
    fail("operand {} is not of an extension's type", index);
  });
}

void ANeuralNetworksModel_free(ANeuralNetworksModel* model) { delete model; }
