// GpuAcc's operators. For each, `refusal_of` says why it cannot run a node. `record` plans one that it can,
// or `prepare` uploads its weights and returns what plans it.
#pragma once

#include "backends/common/arithmetic.h"
#include "backends/common/node_kernel.h"
#include "backends/common/strided.h"
#include "backends/opencl/kernels/jobs.h"
#include "backends/opencl/recording.h"

namespace gannet::opencl {

using Refusal = std::optional<std::string>;

/// A node whose shapes are known, and its buffers. An absent input has a null one.
struct Site {
  Recording& recording;
  Operands in;
  ResultTypes out;
  std::vector<cl::Buffer> inputs, outputs;

  bool is_real() const { return size_of(in[0].data_type) == sizeof(float); }

  Index count() const { return out[0].shape.count(); }
};

using Step = std::function<void(const Site&)>;

/// Nothing for float32, and for 8 bits with one scale.
Refusal type_refusal(const TensorType& type);

/// Stored numbers count from the zero point, or, if not `centered`, as they are.
Coding coding_of(const TensorType& type, const Activation& activation = {}, bool centered = true);
Scaling scaling_of(const Multiplier& multiplier, std::optional<float> factor = {});
Axis axis_of(const Slide& slide);
Course course_of(const Shape& shape, const StridedCopy::Side& first, const StridedCopy::Side& second);

/// Elements of four bytes, or of one, which `table` may map.
Launch copy_launch(DataType type, const Course& course, const cl::Buffer& from, const cl::Buffer& to,
                   const cl::Buffer& table = {});

/// Constant matrices, with the rows of each in turn as the columns of one, and their biases.
struct DeviceWeights {
  /// Pairs of inputs: a matrix, and a bias that may be absent.
  DeviceWeights(const Operands& in, const std::vector<std::pair<std::size_t, std::size_t>>& parts);

  /// Multiplies by them. The job's `outputs` must be theirs.
  Launch product(const ConvJob& job, const cl::Buffer& input, const cl::Buffer& result) const;

  bool is_real;
  int outputs = 0;
  cl::Buffer weights, biases, scalings;
};

/// For `rows` rows of `depth` elements.
ConvJob matrix_job(Index rows, Index depth, int outputs, const TensorType& input);

Refusal refusal_of(const Binary& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Clamp& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Conv& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Convert& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const FullyConnected& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Lookup& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Lstm& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const MatMul& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Pad& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Pool& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Reduce& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Resize& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Softmax& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Unary& op, const Operands& in, const TensorType& result);

Step prepare(const Conv& op, const Operands& in, const TensorType& result);
Step prepare(const FullyConnected& op, const Operands& in, const TensorType& result);
Step prepare(const Lstm& op, const Operands& in, const TensorType& result);

void record(const Binary& op, const Site& site);
void record(const Clamp& op, const Site& site);
void record(const Concat& op, const Site& site);
void record(const Convert& op, const Site& site);
void record(const Lookup& op, const Site& site);
void record(const MatMul& op, const Site& site);
void record(const Pad& op, const Site& site);
void record(const Pool& op, const Site& site);
void record(const Reduce& op, const Site& site);
void record(const Resize& op, const Site& site);
void record(const Slice& op, const Site& site);
void record(const Softmax& op, const Site& site);
void record(const Transpose& op, const Site& site);
void record(const Unary& op, const Site& site);

}  // namespace gannet::opencl
