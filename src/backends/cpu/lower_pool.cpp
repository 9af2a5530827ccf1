// Pool, and reductions: those over an inner axis are one large window.
#include "backends/common/strided.h"
#include "backends/cpu/lines.h"
#include "ops/rules.h"

namespace gannet::cpu {
namespace {

/// Runs `job` for each output row of `images` images.
Task pool_task(const Site& site, Index images, const Slide& rows, PoolRow job) {
  const TensorType& input = site.in[0];
  const auto kernel = input.is_quantized() ? site.isa.tensors.integer_pool : site.isa.tensors.real_pool;
  const Index pixel_bytes = job.channels * element_bytes(input);
  const Index input_row_bytes = job.columns.input * pixel_bytes;
  const Index cost = std::min(rows.filter, rows.input) *
                     std::min(divide_up(job.columns.filter, job.columns.stride), job.columns.output) *
                     input_row_bytes;
  job.is_wide = input.data_type == DataType::Int16;
  return {[=, input_bytes = input.bytes()](const Call& call) {
    in_rounds(call, images * rows.output, cost, [&](Index first, Index last, int /*thread*/) {
      PoolRow row = job;
      row.input_end = call.inputs[0] + input_bytes;
      for (Index at = first; at < last; ++at) {
        const Index start = rows.position(at % rows.output, 0);
        const Index top = std::max<Index>(start, 0);
        row.rows = std::min(start + rows.filter, rows.input) - top;
        row.input = call.inputs[0] + (at / rows.output * rows.input + top) * input_row_bytes;
        row.output = call.outputs[0] + at * job.columns.output * pixel_bytes;
        kernel(row);
      }
    });
  }};
}

/// A reduction over the last axes, as `job` describes it.
Task fold_task(const Site& site, const PoolRow& job, const Rescale& rescale) {
  const Index depth = job.columns.filter;
  const TensorKernels& kernels = site.isa.tensors;
  if (!site.result.is_quantized()) {
    return lines_task(
        site.in[0], depth, 1, word_bytes, [&kernels, job](const Call&, const Lines& lines, Index /*first*/) {
          kernels.fold_lines(job.kind, lines);
          if (job.kind != PoolRow::Kind::Average) return;
          const auto count = static_cast<float>(lines.depth);
          kernels.real_binary({Binary::Kind::Div}, {lines.out, reinterpret_cast<const std::byte*>(&count),
                                                    lines.out, lines.count, false, true});
        });
  }
  Task task =
      lines_task(site.in[0], depth, 1, element_bytes(site.result),
                 [&kernels, kind = job.kind, rescale, start = -depth * site.in[0].quantization.zero_point()](
                     const Call& call, Lines lines, Index first) {
                   auto* totals = reinterpret_cast<std::int32_t*>(call.scratch) + first;
                   std::byte* out = std::exchange(lines.out, reinterpret_cast<std::byte*>(totals));
                   kernels.fold_lines(kind, lines);
                   for (Index i = 0; kind == PoolRow::Kind::Sum && i < lines.count; ++i)
                     totals[i] = rescale(wrap(start + totals[i]));
                   kernels.cast(DataType::Int32, lines.type, lines.out, out, lines.count);
                 });
  task.scratch_bytes = site.result.shape.count() * word_bytes;
  return task;
}

/// Runs `task` on a copy of the input whose reduced axes come last.
Task with_reduced_axes_last(const Site& site, const Task& task) {
  const Shape& shape = site.in[0].shape;
  const Shape kept = Reduce::kept_shape(site.in);
  const Strides strides = dense_strides(shape);
  Shape moved;
  StridedCopy::Side from;
  for (const bool is_reduced : {false, true}) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if ((kept[axis] != shape[axis]) != is_reduced) continue;
      from.strides[moved.rank()] = strides[axis];
      moved.push_back(shape[axis]);
    }
  }
  const Index offset = round_up(static_cast<Index>(task.scratch_bytes), buffer_alignment);
  return {[=, copy = StridedCopy{moved, size_of(site.result.data_type), from, {dense_strides(moved)}}](
              const Call& call) {
            const std::byte* input = call.scratch + offset;
            copy(call.inputs[0], call.scratch + offset);
            task.run({{&input, 1}, call.outputs, call.scratch, call.threads, call.limits});
          },
          offset + site.in[0].bytes()};
}

}  // namespace

Refusal refusal_of(const Pool& op, const Operands& in, const TensorType& /*result*/) {
  if (!in[0].shape.has_rank() || in[0].shape.rank() > 4) return "it pools over one or two known axes only";
  if (Refusal reason = type_refusal(in[0])) return reason;
  if (op.kind == Pool::Kind::ArgMax || (op.counts_padding && op.rounds_up) ||
      op.window.dilations != Window{}.dilations)
    return "it has no kernel for this form";
  const Index largest_exact_average = is_byte(in[0].data_type) ? 1 << 15 : 1 << 7;
  if (in[0].is_quantized() && op.kind == Pool::Kind::Average &&
      Index{op.size[0]} * op.size[1] > largest_exact_average) {
    return "the window is too large for an exact average";
  }
  return {};
}

Task task_for(const Pool& op, const Site& site) {
  const Shape& shape = site.in[0].shape;
  const Slides slides = op.slides(shape);
  PoolRow job{};
  job.kind = op.kind == Pool::Kind::Max ? PoolRow::Kind::Max : PoolRow::Kind::Average;
  job.channels = shape.back();
  job.columns = slides[2];
  job.activation = op.activation;
  if (op.counts_padding) job.divisor = slides[1].filter * slides[2].filter;
  if (site.result.is_quantized())
    job.result = byte_result(site.result, activation_bounds(op.activation, site.result));
  return pool_task(site, shape[0], slides[1], job);
}

Refusal refusal_of(const Reduce& op, const Operands& in, const TensorType& /*result*/) {
  if (op.kind == Reduce::Kind::Product) return fmt::format("it has no kernel for {}", to_string(op.kind));
  return type_refusal(in[0]);
}

Task task_for(const Reduce& op, const Site& site) {
  const TensorType& input = site.in[0];
  const Index count = input.shape.count() / site.result.shape.count();
  PoolRow job{};
  job.kind = op.kind == Reduce::Kind::Min ? PoolRow::Kind::Min : PoolRow::Kind::Sum;
  if (op.kind == Reduce::Kind::Max) job.kind = PoolRow::Kind::Max;
  job.columns = {.input = count, .filter = count};
  Rescale rescale;
  if (input.is_quantized()) {
    rescale = reduction_rescale(op.kind, count, input, site.result);
    job.start = wrap(-count * flipped_zero_point(input));
    job.scaling = scaling_of(rescale.multiplier);
    job.result = byte_result(site.result, bounds_of(input.data_type));
  } else if (op.kind == Reduce::Kind::Mean) {
    job.kind = PoolRow::Kind::Average;
  }
  const auto range = reduced_range(site.in);
  job.channels = range ? input.shape.count(range->second, input.shape.rank()) : 1;
  const Task task = job.channels == 1 && count > 0
                        ? fold_task(site, job, rescale)
                        : pool_task(site, site.result.shape.count() / job.channels, {}, job);
  return range ? task : with_reduced_axes_last(site, task);
}

Refusal refusal_of(const ArgReduce& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return is_byte(in[0].data_type) ? Refusal{} : type_refusal(in[0]);
}

Task task_for(const ArgReduce& op, const Site& site) {
  const Shape& shape = site.in[0].shape;
  const int axis = single_axis(site.in, 1, shape.rank());
  const Index inner = shape.count(axis + 1, shape.rank());
  const bool is_wide = op.index_type == DataType::Int64;
  Task task =
      lines_task(site.in[0], shape[axis], inner, inner * element_bytes(site.result),
                 [=, find = site.isa.tensors.find_extremes](const Call& call, Lines lines, Index first) {
                   if (!is_wide) return find(op.largest, inner, lines);
                   auto* narrow = reinterpret_cast<std::int32_t*>(call.scratch) + first * inner;
                   lines.out = reinterpret_cast<std::byte*>(narrow);
                   find(op.largest, inner, lines);
                   std::copy_n(narrow, lines.count * inner, call.out<std::int64_t>() + first * inner);
                 });
  task.scratch_bytes = is_wide ? site.result.shape.count() * word_bytes : 0;
  return task;
}

}  // namespace gannet::cpu
