// What the kernels that work on dense tensors are given. They see int8 and uint8 alike as unsigned bytes:
// an int8 element has its top bit flipped on the way in and out, and its zero point and bounds raised by 128.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/common/resampling.h"
#include "gannet/ops.h"

namespace gannet::cpu {

struct Scaling {
  std::int32_t mantissa;
  int left_shift, right_shift;
};

/// How a kernel stores 8-bit results.
struct ByteResult {
  std::uint8_t flip;
  std::int16_t zero_point, min, max;
};

/// `count` pairs. An input that `repeats` is one element, paired with each of the other's.
struct Pairs {
  const std::byte* a;
  const std::byte* b;
  std::byte* out;
  Index count;
  bool a_repeats, b_repeats;
};

struct ByteBinary {
  Binary::Kind kind;
  std::int32_t a_zero, b_zero;
  /// Add and Sub scale each input, then the sum. Prelu scales by `a_scaling` at and above zero.
  Scaling a_scaling, b_scaling, scaling;
  ByteResult result;
  /// For Add and Sub: `a * a_factor + b * b_factor + offset` is the result with 16 fraction bits, unless
  /// that fraction is below `doubt`. A `doubt` of 2^16 means that it is never to be trusted.
  float a_factor, b_factor, offset;
  std::int32_t doubt;
};

/// Between floats and 8-bit elements.
struct Affine {
  float scale;
  ByteResult bytes;
  RoundingRule rounding = RoundingRule::TiesAway;
};

/// One output row of a pooling, or a reduction seen as one.
struct PoolRow {
  enum class Kind : std::uint8_t { Max, Average, Sum };
  Kind kind;
  /// The first of the `rows` input rows under the window, and the end of the input.
  const std::byte* input;
  const std::byte* input_end;
  std::byte* output;
  Index rows;
  Index channels;
  Slide columns;
  Activation activation;
  /// A sum of bytes starts from `start`, and is scaled by `scaling`.
  std::int32_t start;
  Scaling scaling;
  ByteResult result;
};

/// One output row of a bilinear resize.
template <class Weight>
struct ResizeRow {
  const std::byte* upper;
  const std::byte* lower;
  const std::byte* input_end;
  std::byte* output;
  Weight weight;
  const Sample<Weight>* columns;
  Index width;
  Index channels;
};

struct TensorKernels {
  void (*real_unary)(const Unary&, const float* in, float* out, Index count);
  void (*real_clamp)(const Activation&, const float* in, float* out, Index count);
  void (*real_binary)(const Binary&, const Pairs&);
  void (*real_softmax)(float beta, const float* in, float* out, Index rows, Index depth);

  void (*byte_binary)(const ByteBinary&, const Pairs&);
  void (*lookup)(const std::byte* table, const std::byte* in, std::byte* out, Index count);
  void (*flip_bytes)(const std::byte* in, std::byte* out, Index count);
  void (*quantize)(const Affine&, const float* in, std::byte* out, Index count);
  void (*dequantize)(const Affine&, const std::byte* in, float* out, Index count);

  void (*real_pool)(const PoolRow&);
  void (*byte_pool)(const PoolRow&);
  void (*real_resize)(const ResizeRow<float>&);
  void (*uint8_resize)(const ResizeRow<float>&);
  void (*int8_resize)(const ResizeRow<std::int32_t>&);
};

}  // namespace gannet::cpu
