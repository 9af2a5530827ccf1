#include <algorithm>

#include "adapters/nnapi/handles.h"

using namespace gannet;
using namespace gannet::nnapi;

namespace {

/// The shape is reported even then.
void require_sufficient(bool is_sufficient) {
  if (!is_sufficient)
    throw Failure{ANEURALNETWORKS_OUTPUT_INSUFFICIENT_SIZE, "the output's buffer was too small"};
}

std::shared_future<void> start(const std::shared_ptr<Execution>& execution,
                               std::vector<ANeuralNetworksEvent> dependencies, std::uint64_t nanoseconds) {
  execution->begin();
  return std::async(
      std::launch::async, [execution, nanoseconds, dependencies = std::move(dependencies)]() mutable {
        // The event keeps this function. If that kept the dependencies, a chain of runs would never be freed.
        const std::vector<ANeuralNetworksEvent> awaited = std::move(dependencies);
        const auto wait = [&] {
          try {
            std::ranges::for_each(awaited, &ANeuralNetworksEvent::wait);
          } catch (const Error& error) {
            throw Failure{ANEURALNETWORKS_OP_FAILED, error.within("a dependency failed").what()};
          }
        };
        execution->compute(wait, nanoseconds);
      });
}

}  // namespace

int ANeuralNetworksExecution_create(ANeuralNetworksCompilation* compilation,
                                    ANeuralNetworksExecution** execution) {
  return creating(execution, [&] {
    require_given(compilation);
    return std::make_shared<Execution>(compilation->compilation);
  });
}

int ANeuralNetworksExecution_enableInputAndOutputPadding(ANeuralNetworksExecution* execution, bool enable) {
  return guarded([&] {
    require_given(execution);
    execution->execution->enable_padding(enable);
  });
}

int ANeuralNetworksExecution_setReusable(ANeuralNetworksExecution* execution, bool reusable) {
  return guarded([&] {
    require_given(execution);
    execution->execution->set_reusable(reusable);
  });
}

int ANeuralNetworksExecution_setMeasureTiming(ANeuralNetworksExecution* execution, bool measure) {
  return guarded([&] {
    require_given(execution);
    execution->execution->set_measure_timing(measure);
  });
}

int ANeuralNetworksExecution_setTimeout(ANeuralNetworksExecution* execution, uint64_t nanoseconds) {
  return guarded([&] {
    require_given(execution);
    execution->execution->set_timeout(nanoseconds);
  });
}

int ANeuralNetworksExecution_setLoopTimeout(ANeuralNetworksExecution* execution, uint64_t nanoseconds) {
  return guarded([&] {
    require_given(execution);
    execution->execution->set_loop_timeout(nanoseconds);
  });
}

int ANeuralNetworksExecution_setInput(ANeuralNetworksExecution* execution, int32_t index,
                                      const ANeuralNetworksOperandType* type, const void* buffer,
                                      size_t length) {
  return guarded([&] {
    require_given(execution);
    execution->execution->set(Side::Input, index, type, buffer, length);
  });
}

int ANeuralNetworksExecution_setOutput(ANeuralNetworksExecution* execution, int32_t index,
                                       const ANeuralNetworksOperandType* type, void* buffer, size_t length) {
  return guarded([&] {
    require_given(execution);
    execution->execution->set(Side::Output, index, type, buffer, length);
  });
}

int ANeuralNetworksExecution_setInputFromMemory(ANeuralNetworksExecution* execution, int32_t index,
                                                const ANeuralNetworksOperandType* type,
                                                const ANeuralNetworksMemory* memory, size_t offset,
                                                size_t length) {
  return guarded([&] {
    require_given(execution, memory);
    execution->execution->set(Side::Input, index, type, memory->memory, offset, length);
  });
}

int ANeuralNetworksExecution_setOutputFromMemory(ANeuralNetworksExecution* execution, int32_t index,
                                                 const ANeuralNetworksOperandType* type,
                                                 const ANeuralNetworksMemory* memory, size_t offset,
                                                 size_t length) {
  return guarded([&] {
    require_given(execution, memory);
    execution->execution->set(Side::Output, index, type, memory->memory, offset, length);
  });
}

int ANeuralNetworksExecution_compute(ANeuralNetworksExecution* execution) {
  return guarded([&] {
    require_given(execution);
    execution->execution->begin();
    execution->execution->compute();
  });
}

int ANeuralNetworksExecution_burstCompute(ANeuralNetworksExecution* execution, ANeuralNetworksBurst* burst) {
  return guarded([&] {
    require_given(execution, burst);
    require(burst->compilation.get() == &execution->execution->compilation(),
            "the burst is of another compilation");
    const std::unique_lock turn{burst->in_use, std::try_to_lock};
    require_state(turn.owns_lock(), "the burst is in use");
    execution->execution->begin();
    execution->execution->compute();
  });
}

int ANeuralNetworksExecution_startCompute(ANeuralNetworksExecution* execution, ANeuralNetworksEvent** event) {
  return creating(event, [&] {
    require_given(execution);
    return start(execution->execution, {}, 0);
  });
}

int ANeuralNetworksExecution_startComputeWithDependencies(ANeuralNetworksExecution* execution,
                                                          const ANeuralNetworksEvent* const* dependencies,
                                                          uint32_t dependency_count, uint64_t nanoseconds,
                                                          ANeuralNetworksEvent** event) {
  return creating(event, [&] {
    require_given(execution);
    std::vector<ANeuralNetworksEvent> events;
    for (const ANeuralNetworksEvent* dependency : list_of(dependencies, dependency_count)) {
      require_given(dependency);
      events.push_back(*dependency);
    }
    if (nanoseconds != 0) execution->execution->compilation().require_one_device();
    execution->execution->require_known_outputs();
    return start(execution->execution, std::move(events), nanoseconds);
  });
}

int ANeuralNetworksExecution_getOutputOperandRank(ANeuralNetworksExecution* execution, int32_t index,
                                                  uint32_t* rank) {
  return guarded([&] {
    require_given(execution, rank);
    const auto [shape, is_sufficient] = execution->execution->output_shape(index);
    *rank = shape.rank();
    require_sufficient(is_sufficient);
  });
}

int ANeuralNetworksExecution_getOutputOperandDimensions(ANeuralNetworksExecution* execution, int32_t index,
                                                        uint32_t* dimensions) {
  return guarded([&] {
    require_given(execution, dimensions);
    const auto [shape, is_sufficient] = execution->execution->output_shape(index);
    require(shape.rank() > 0, "a scalar has no dimensions");
    std::ranges::copy(shape, dimensions);
    require_sufficient(is_sufficient);
  });
}

int ANeuralNetworksExecution_getDuration(const ANeuralNetworksExecution* execution, int32_t code,
                                         uint64_t* nanoseconds) {
  return guarded([&] {
    require_given(execution, nanoseconds);
    *nanoseconds = UINT64_MAX;
    *nanoseconds = execution->execution->duration(code);
  });
}

void ANeuralNetworksExecution_free(ANeuralNetworksExecution* execution) { delete execution; }
