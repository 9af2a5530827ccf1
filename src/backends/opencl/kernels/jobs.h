// What the kernels are given. It is both C++ and OpenCL C, so it holds only ints and floats.
// NOLINTBEGIN(modernize-*, performance-enum-size, *-use-enum-class)
#ifndef GANNET_OPENCL_JOBS
#define GANNET_OPENCL_JOBS

/// Every kernel runs in work-groups of one size. One of those computes a square tile of a matrix product.
enum { group_size = 64, tile_side = 32, most_axes = 8, direct_pixels = 4 };

/// A byte stands for (byte ^ flip) - zero. A result is clamped before it is flipped.
typedef struct {
  int flip, zero, min, max;
  float real_min, real_max;
} Coding;

/// A multiplier; or, where ties go to even, a factor that is not zero.
typedef struct {
  int mantissa, left_shift, right_shift;
  float factor;
} Scaling;

typedef struct {
  int input, filter, stride, dilation, before, output;
} Axis;

typedef struct {
  Axis rows, columns;
  int images, channels, outputs, group_inputs, group_outputs;
  Coding input, result;
  int gives_sums;
} ConvJob;

/// Steps are in elements.
typedef struct {
  int rows, depth, columns, a_row_step, a_depth_step, b_depth_step, b_column_step;
  Coding a, b, result;
  Scaling scaling;
  int gives_sums;
} MatMulJob;

enum { pool_max, pool_average, pool_sum };

typedef struct {
  Axis rows, columns;
  int count, channels, kind;
  Coding input, result;
  Scaling scaling;
} PoolJob;

/// The weight is a float, or for int8 a number of 1024ths.
typedef struct {
  int low, high;
  float weight;
} Blend;

typedef struct {
  int count, input_height, input_width, height, width, channels, is_nearest, flip;
} ResizeJob;

/// Maps each position of a shape to an offset in two tensors.
typedef struct {
  int count, rank, sizes[most_axes], steps[2][most_axes], offsets[2];
} Course;

enum { do_add, do_sub, do_mul, do_div, do_max, do_min, do_prelu };

typedef struct {
  Course course;
  int kind, spare_bits;
  Coding a, b, result;
  Scaling a_scaling, b_scaling, scaling;
} BinaryJob;

enum {
  do_clamp,
  do_abs,
  do_exp,
  do_hard_swish,
  do_leaky_relu,
  do_log,
  do_logistic,
  do_neg,
  do_rsqrt,
  do_sqrt,
  do_swish,
  do_tanh
};

typedef struct {
  Scaling input, recurrent, peephole;
} GateScalings;

typedef struct {
  /// Turn t of batch entry b has row first_row + t * turn_step + b * entry_step of a sequence.
  int first_row, turn_step, entry_step;
  int batch, cells, units, first_gate, has_peepholes, has_projection, cell_integer_bits;
  Coding output, hidden, cell;
  GateScalings gates[4];
  Scaling hidden_scaling, projection_scaling;
} LstmJob;

#endif
// NOLINTEND(modernize-*, performance-enum-size, *-use-enum-class)
