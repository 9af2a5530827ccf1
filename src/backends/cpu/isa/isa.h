#pragma once

#include "backends/cpu/kernels/layer_jobs.h"
#include "backends/cpu/kernels/matrix_jobs.h"
#include "backends/cpu/kernels/tensor_jobs.h"

namespace gannet::cpu {

/// The kernels as they were built for one instruction set.
struct Isa {
  const char* name;
  /// Words in a vector.
  Index lanes;
  LayerKernels real_layers;
  LayerKernels integer_layers;
  /// For int16 input. They give only `Rounding::Sums`.
  LayerKernels wide_layers;
  TensorKernels tensors;
  MatrixKernels matrices;
};

}  // namespace gannet::cpu
