// Pool, and the reductions that are one large window.
#include "backends/cpu/lowering.h"
#include "core/type_switch.h"

namespace gannet::cpu {
namespace {

/// Runs `job` for each output row of `images` images.
Task pool_task(const Isa& isa, const TensorType& input, Index images, const Slide& rows, const PoolRow& job) {
  const auto kernel = input.is_quantized() ? isa.tensors.byte_pool : isa.tensors.real_pool;
  const Index pixel_bytes = job.channels * static_cast<Index>(size_of(input.data_type));
  const Index input_row_bytes = job.columns.input * pixel_bytes;
  return {[=, input_bytes = input.bytes()](const Call& call) {
    in_parts(call.threads, images * rows.output, rows.filter * input_row_bytes, [&](Index first, Index last) {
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

/// The reduced axes [first, last), if they are neighbours.
std::optional<std::pair<int, int>> reduced_range(const Operands& in) {
  const Shape& shape = in[0].shape;
  const Shape kept = Reduce::kept_shape(in);
  int first = 0;
  int last = shape.rank();
  while (first < last && shape[first] == kept[first]) ++first;
  while (first < last && shape[last - 1] == kept[last - 1]) --last;
  if (kept.count(first, last) != 1) return {};
  return std::pair{first, last};
}

}  // namespace

Refusal refusal_of(const Pool& op, const Operands& in, const TensorType& /*result*/) {
  constexpr Index largest_exact_average = 1 << 15;
  if (!in[0].shape.has_rank() || in[0].shape.rank() > 4) return "it pools over one or two known axes only";
  if (Refusal reason = type_refusal(in[0])) return reason;
  if (op.kind == Pool::Kind::ArgMax || op.counts_padding || op.window.dilations != Window{}.dilations)
    return "it has no kernel for this form";
  if (in[0].is_quantized() && op.kind == Pool::Kind::Average &&
      Index{op.size[0]} * op.size[1] > largest_exact_average) {
    return "the window is too large for an exact average";
  }
  return {};
}

Task task_for(const Isa& isa, const Pool& op, const Operands& in, const ResultTypes& out) {
  const Slides slides = op.slides(in[0].shape);
  PoolRow job{};
  job.kind = op.kind == Pool::Kind::Max ? PoolRow::Kind::Max : PoolRow::Kind::Average;
  job.channels = in[0].shape.back();
  job.columns = slides[2];
  job.activation = op.activation;
  if (out[0].is_quantized()) job.result = byte_result(out[0], activation_bounds(op.activation, out[0]));
  return pool_task(isa, in[0], in[0].shape[0], slides[1], job);
}

Refusal refusal_of(const Reduce& op, const Operands& in, const TensorType& /*result*/) {
  if (op.kind == Reduce::Kind::Min || op.kind == Reduce::Kind::Product)
    return fmt::format("it has no kernel for {}", to_string(op.kind));
  if (Refusal reason = type_refusal(in[0])) return reason;
  if (in.data(1) == nullptr || !in[0].shape.has_rank()) return "the axes are known only at run time";
  if (!reduced_range(in)) return "the axes are not neighbours";
  return {};
}

Task task_for(const Isa& isa, const Reduce& op, const Operands& in, const ResultTypes& out) {
  const Shape& shape = in[0].shape;
  const auto [first, last] = reduced_range(in).value_or(std::pair{0, 0});
  const Index count = shape.count(first, last);
  PoolRow job{};
  job.kind = op.kind == Reduce::Kind::Max ? PoolRow::Kind::Max : PoolRow::Kind::Sum;
  job.channels = shape.count(last, shape.rank());
  job.columns = {.input = count, .filter = count};
  if (in[0].is_quantized()) {
    job.start = wrap(-count * unsigned_zero_point(in[0]));
    job.scaling = scaling_of(reduction_rescale(op.kind, count, in[0], out[0]).multiplier);
    job.result = byte_result(out[0], bounds_of(out[0].data_type));
  } else if (op.kind == Reduce::Kind::Mean) {
    job.kind = PoolRow::Kind::Average;
  }
  return pool_task(isa, in[0], shape.count(0, first), {}, job);
}

}  // namespace gannet::cpu
