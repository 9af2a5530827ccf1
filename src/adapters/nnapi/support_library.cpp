// The table of a support-library driver: a feature level, then the API's functions in the order of their
// names, less the two that leave the choice of device or thread to the runtime.
#include <array>

#include "gannet/NeuralNetworks.h"

namespace {

using Entry = void (*)();

template <class... Functions>
std::array<Entry, sizeof...(Functions)> erased(Functions*... functions) {
  return {reinterpret_cast<Entry>(functions)...};
}

}  // namespace

struct NnApiSLDriverImpl {
  int64_t feature_level = ANEURALNETWORKS_FEATURE_LEVEL_5;
  std::array<Entry, 71> functions = erased(
      ANeuralNetworksBurst_create, ANeuralNetworksBurst_free, ANeuralNetworksCompilation_createForDevices,
      ANeuralNetworksCompilation_finish, ANeuralNetworksCompilation_free,
      ANeuralNetworksCompilation_getPreferredMemoryAlignmentForInput,
      ANeuralNetworksCompilation_getPreferredMemoryAlignmentForOutput,
      ANeuralNetworksCompilation_getPreferredMemoryPaddingForInput,
      ANeuralNetworksCompilation_getPreferredMemoryPaddingForOutput, ANeuralNetworksCompilation_setCaching,
      ANeuralNetworksCompilation_setPreference, ANeuralNetworksCompilation_setPriority,
      ANeuralNetworksCompilation_setTimeout, ANeuralNetworksDevice_getExtensionSupport,
      ANeuralNetworksDevice_getFeatureLevel, ANeuralNetworksDevice_getName, ANeuralNetworksDevice_getType,
      ANeuralNetworksDevice_getVersion, ANeuralNetworksDevice_wait,
      ANeuralNetworksEvent_createFromSyncFenceFd, ANeuralNetworksEvent_free,
      ANeuralNetworksEvent_getSyncFenceFd, ANeuralNetworksEvent_wait, ANeuralNetworksExecution_burstCompute,
      ANeuralNetworksExecution_compute, ANeuralNetworksExecution_create,
      ANeuralNetworksExecution_enableInputAndOutputPadding, ANeuralNetworksExecution_free,
      ANeuralNetworksExecution_getDuration, ANeuralNetworksExecution_getOutputOperandDimensions,
      ANeuralNetworksExecution_getOutputOperandRank, ANeuralNetworksExecution_setInput,
      ANeuralNetworksExecution_setInputFromMemory, ANeuralNetworksExecution_setLoopTimeout,
      ANeuralNetworksExecution_setMeasureTiming, ANeuralNetworksExecution_setOutput,
      ANeuralNetworksExecution_setOutputFromMemory, ANeuralNetworksExecution_setReusable,
      ANeuralNetworksExecution_setTimeout, ANeuralNetworksExecution_startComputeWithDependencies,
      ANeuralNetworksMemoryDesc_addInputRole, ANeuralNetworksMemoryDesc_addOutputRole,
      ANeuralNetworksMemoryDesc_create, ANeuralNetworksMemoryDesc_finish, ANeuralNetworksMemoryDesc_free,
      ANeuralNetworksMemoryDesc_setDimensions, ANeuralNetworksMemory_copy,
      ANeuralNetworksMemory_createFromAHardwareBuffer, ANeuralNetworksMemory_createFromDesc,
      ANeuralNetworksMemory_createFromFd, ANeuralNetworksMemory_free, ANeuralNetworksModel_addOperand,
      ANeuralNetworksModel_addOperation, ANeuralNetworksModel_create, ANeuralNetworksModel_finish,
      ANeuralNetworksModel_free, ANeuralNetworksModel_getExtensionOperandType,
      ANeuralNetworksModel_getExtensionOperationType, ANeuralNetworksModel_getSupportedOperationsForDevices,
      ANeuralNetworksModel_identifyInputsAndOutputs, ANeuralNetworksModel_relaxComputationFloat32toFloat16,
      ANeuralNetworksModel_setOperandExtensionData, ANeuralNetworksModel_setOperandSymmPerChannelQuantParams,
      ANeuralNetworksModel_setOperandValue, ANeuralNetworksModel_setOperandValueFromMemory,
      ANeuralNetworksModel_setOperandValueFromModel, ANeuralNetworks_getDefaultLoopTimeout,
      ANeuralNetworks_getDevice, ANeuralNetworks_getDeviceCount, ANeuralNetworks_getMaximumLoopTimeout,
      ANeuralNetworks_getRuntimeFeatureLevel);
  /// The diagnostic callbacks and their accessors are optional.
  std::array<Entry, 26> diagnostics{};
};

NnApiSLDriverImpl* ANeuralNetworks_getSLDriverImpl() {
  static NnApiSLDriverImpl table;
  return &table;
}
