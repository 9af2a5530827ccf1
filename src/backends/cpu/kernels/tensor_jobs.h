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

/// How a kernel stores 8-bit results, or int16 ones, which are not flipped.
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

struct QuantizedBinary {
  Binary::Kind kind;
  /// The elements are int16.
  bool is_wide;
  std::int32_t a_zero, b_zero;
  int spare_bits;
  /// Sums and differences scale each input, then the result. Prelu scales by `a_scaling` at and above zero.
  Scaling a_scaling, b_scaling, scaling;
  ByteResult result;
  /// For Add and Sub: `a * a_factor + b * b_factor + offset` is the result with 16 fraction bits, unless
  /// that fraction is below `doubt`. A `doubt` of 2^16 means that it is never to be trusted.
  float a_factor, b_factor, offset;
  std::int32_t doubt;
};

/// On stored numbers, with no scale. Both ends of the clamp must fit the type.
struct PlainBinary {
  Binary::Kind kind;
  DataType type;
  std::int32_t min, max;
};

/// 8-bit elements with a scale are compared as (stored - zero point) * 256, scaled.
struct Comparison {
  Compare::Kind kind;
  DataType type;
  bool is_scaled;
  std::int32_t a_zero, b_zero;
  Scaling a_scaling, b_scaling;
};

/// Between floats and the stored elements of `type`.
struct Affine {
  DataType type;
  float scale;
  std::int32_t zero_point;
  RoundingRule rounding = RoundingRule::TiesAway;
};

/// One output row of a pooling, or a reduction seen as one.
struct PoolRow {
  enum class Kind : std::uint8_t { Max, Min, Average, Sum };
  Kind kind;
  /// The elements are int16.
  bool is_wide;
  /// The first of the `rows` input rows under the window, and the end of the input.
  const std::byte* input;
  const std::byte* input_end;
  std::byte* output;
  Index rows;
  Index channels;
  Slide columns;
  Activation activation;
  /// Of a float average, unless it is zero.
  Index divisor;
  /// A sum of integers starts from `start`, and is scaled by `scaling`.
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
  Index input_width;
  /// Room for two words for each element of an input row, and a vector more for each.
  std::byte* scratch;
};

/// `count` rows of `depth` elements. The kernels read, and ignore, up to a vector past them, short of `end`.
struct Lines {
  DataType type;
  const std::byte* in;
  const std::byte* end;
  std::byte* out;
  Index count, depth;
};

/// What the elements of one line get: first the offset, then the scaling.
struct LineScaling {
  std::int32_t offset;
  Scaling scaling;
};

/// A matrix of elements of 1, 2 or 4 bytes. Steps are in elements.
struct Transposition {
  const std::byte* from;
  std::byte* to;
  Index size, rows, columns, from_step, to_step;
};

struct TensorKernels {
  void (*real_unary)(const Unary&, const float* in, float* out, Index count);
  void (*real_clamp)(const Activation&, const float* in, float* out, Index count);
  void (*real_binary)(const Binary&, const Pairs&);
  /// Adds `count` rows of `width` to the starts of as many rows of `step`.
  void (*add_narrow_rows)(const float* narrow, Index width, float* wide, Index step, Index count);

  void (*real_softmax)(const Softmax&, const Lines&);
  /// `gain` and `bias` may be null.
  void (*layer_norm)(const LayerNorm&, const float* gain, const float* bias, const Lines&);
  void (*l2_normalize)(const Lines&);
  /// Of one line of int16: writes the exponentials of `WideSoftmaxArithmetic`, and returns their sum.
  std::int64_t (*wide_exponentials)(const Scaling& to_curve, const std::int16_t* knots, const Lines&);
  /// Turns those to their shares, in place.
  void (*wide_shares)(std::int32_t factor, int shift, std::byte* elements, Index count);
  /// Of one line of 8-bit elements, less their zero point.
  std::int64_t (*sum_of_squares)(std::int32_t zero_point, const Lines&);
  /// Writes one float, or one int32, for each line.
  void (*fold_lines)(PoolRow::Kind, const Lines&);
  /// Writes an int32 for each of the `inner` elements that follow the axis, of each line.
  void (*find_extremes)(bool largest, Index inner, const Lines&);

  void (*plain_binary)(const PlainBinary&, const Pairs&);
  void (*compare)(const Comparison&, const Pairs&);
  /// Among float32, int8, uint8, int16 and int32.
  void (*cast)(DataType from, DataType to, const std::byte* in, std::byte* out, Index count);
  void (*transpose)(const Transposition&);

  void (*quantized_binary)(const QuantizedBinary&, const Pairs&);
  /// From lines of int32 or of bytes, to bytes.
  void (*scale_lines)(const LineScaling* each, const ByteResult&, const Lines&);
  void (*lookup)(const std::byte* table, const std::byte* in, std::byte* out, Index count);
  void (*flip_bytes)(const std::byte* in, std::byte* out, Index count);
  void (*quantize)(const Affine&, const float* in, std::byte* out, Index count);
  void (*dequantize)(const Affine&, const std::byte* in, float* out, Index count);

  void (*real_pool)(const PoolRow&);
  void (*integer_pool)(const PoolRow&);
  void (*real_resize)(const ResizeRow<float>&);
  void (*uint8_resize)(const ResizeRow<float>&);
  void (*int8_resize)(const ResizeRow<std::int32_t>&);
  void (*int16_resize)(const ResizeRow<std::int32_t>&);
};

}  // namespace gannet::cpu
