#include "backends/opencl/recording.h"

#include "backends/opencl/kernels/jobs.h"
#include "core/buffer.h"

namespace gannet::opencl {

void Recording::enqueue(const Call& call) {
  // Now and then, a long sequence waits for the device, so that a deadline means something.
  constexpr Index turns_between_checks = 256;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].bytes > 0)
      queue_.enqueueWriteBuffer(inputs[i].buffer, CL_FALSE, 0, inputs[i].bytes, call.inputs[i]);
  }
  for (Loop& loop : loops_) {
    for (Index turn = 0; turn < loop.turns.value_or(1); ++turn) {
      if (turn % turns_between_checks == turns_between_checks - 1) {
        queue_.finish();
        call.limits.check();
      }
      for (Launch& launch : loop.launches) {
        if (launch.items == 0) continue;
        if (loop.turns) launch.kernel.setArg(0, static_cast<int>(turn));
        queue_.enqueueNDRangeKernel(launch.kernel, cl::NullRange, round_up(launch.items, group_size),
                                    group_size);
      }
    }
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].bytes > 0)
      queue_.enqueueReadBuffer(outputs[i].buffer, CL_FALSE, 0, outputs[i].bytes, call.outputs[i]);
  }
}

void Recording::play(const Call& call) try {
  enqueue(call);
  queue_.finish();
} catch (...) {
  // The device must be done with the caller's memory.
  clFinish(queue_());
  throw;
}

}  // namespace gannet::opencl
