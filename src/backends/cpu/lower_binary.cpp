#include <algorithm>
#include <cstring>

#include "backends/common/strided.h"
#include "backends/cpu/lowering.h"
#include "core/type_switch.h"

namespace gannet::cpu {
namespace {

using Kind = Binary::Kind;

/// Sets the float estimate of a quantized sum, and the band around a tie in which it may be wrong.
void estimate_sum(ByteBinary& job, const Operands& in, const TensorType& result) {
  constexpr double one = 1 << 16;
  const double a_ratio = double{in[0].quantization.scale()} / result.quantization.scale();
  const double b_ratio = double{in[1].quantization.scale()} / result.quantization.scale();
  const double ratio = std::max(a_ratio, b_ratio);
  job.doubt = 1 << 16;
  if (ratio > 32) return;
  // The estimate has at most seven float roundings, of terms below 512 * ratio + 1, and one to an integer.
  // The reference strays from the real sum by less than 2^-17 * ratio.
  const double error = std::ceil(one * (7 * (512 * ratio + 1) * 0x1p-24 + ratio * 0x1p-17)) + 1;
  const double b_signed = job.kind == Kind::Sub ? -b_ratio : b_ratio;
  job.a_factor = static_cast<float>(one * a_ratio);
  job.b_factor = static_cast<float>(one * b_signed);
  job.offset = static_cast<float>(one * (0.5 - job.a_zero * a_ratio - job.b_zero * b_signed) + error);
  job.doubt = static_cast<std::int32_t>(2 * error) + 1;
}

ByteBinary byte_job(const Binary& op, const Operands& in, const TensorType& result) {
  ByteBinary job{};
  job.kind = op.kind;
  job.a_zero = unsigned_zero_point(in[0]);
  job.b_zero = unsigned_zero_point(in[1]);
  job.result = byte_result(result, activation_bounds(op.activation, result));
  if (op.kind == Kind::Add || op.kind == Kind::Sub) {
    const AddArithmetic arithmetic{op, in[0], in[1], result};
    job.a_scaling = scaling_of(arithmetic.first.multiplier);
    job.b_scaling = scaling_of(arithmetic.second.multiplier);
    job.scaling = scaling_of(arithmetic.rescale.multiplier);
    estimate_sum(job, in, result);
  } else {
    job.a_scaling = scaling_of(Multiplier{in[0].quantization.scale() / result.quantization.scale()});
    job.scaling = scaling_of(product_rescale(op.activation, in[0], in[1], result).multiplier);
  }
  return job;
}

/// Whether broadcasting `shape` to `result` only repeats it whole, as with one number for each channel.
bool repeats_whole(const Shape& shape, const Shape& result) {
  const Index* first = std::ranges::find_if(shape, [](Index size) { return size != 1; });
  return std::equal(first, shape.end(), result.end() - (shape.end() - first));
}

/// For a short operand that repeats: lays copies of it side by side, so that the runs are long.
template <class Function>
Task periodic_task(std::size_t short_input, Index period, Index count, Index size, Function kernel) {
  constexpr Index wanted_length = 1024;
  const Index length = std::min(count, period * round_up(divide_up(wanted_length, period), 16));
  const auto run = [=](const Call& call) {
    std::memcpy(call.scratch, call.inputs[short_input], period * size);
    for (Index filled = period; filled < length; filled *= 2) {
      std::memcpy(call.scratch + filled * size, call.scratch, std::min(filled, length - filled) * size);
    }
    in_parts(call.threads, divide_up(count, length), length * size, [&](Index first, Index last) {
      for (Index at = first * length; at < last * length; at += length) {
        const std::byte* other = call.inputs[1 - short_input] + at * size;
        kernel(Pairs{short_input == 0 ? call.scratch : other, short_input == 0 ? other : call.scratch,
                     call.outputs[0] + at * size, std::min(length, count - at), false, false});
      }
    });
  };
  return {run, static_cast<std::size_t>(length * size)};
}

template <class Function>
Task broadcast_task(const Operands& in, const TensorType& result, Function kernel) {
  constexpr Index longest_period = 256;
  const Index count = result.shape.count();
  const auto size = static_cast<Index>(size_of(result.data_type));
  for (const std::size_t input : {0, 1}) {
    const Index period = in[input].shape.count();
    if (period > 1 && period <= longest_period && period < count && in[1 - input].shape.count() == count &&
        repeats_whole(in[input].shape, result.shape)) {
      return periodic_task(input, period, count, size, kernel);
    }
  }
  return {[kernel, size, walk = broadcast_walk(in[0].shape, in[1].shape, result.shape)](const Call& call) {
    const auto& steps = walk.run_steps();
    walk.for_each_run([&](const auto& at) {
      in_parts(call.threads, walk.run_length(), size, [&](Index first, Index last) {
        kernel(Pairs{call.inputs[0] + (at[0] + first * steps[0]) * size,
                     call.inputs[1] + (at[1] + first * steps[1]) * size,
                     call.outputs[0] + (at[2] + first) * size, last - first, steps[0] == 0, steps[1] == 0});
      });
    });
  }};
}

}  // namespace

Refusal refusal_of(const Binary& op, const Operands& in, const TensorType& /*result*/) {
  if (Refusal reason = type_refusal(in[0])) return reason;
  if (op.kind == Kind::FloorDiv || op.kind >= Kind::Pow || (op.kind == Kind::Div && in[0].is_quantized()))
    return fmt::format("it has no kernel for {}", to_string(op.kind));
  return {};
}

Task task_for(const Isa& isa, const Binary& op, const Operands& in, const ResultTypes& out) {
  if (in[0].data_type == DataType::Float32) {
    return broadcast_task(in, out[0], [&isa, op](const Pairs& pairs) { isa.tensors.real_binary(op, pairs); });
  }
  return broadcast_task(in, out[0], [&isa, job = byte_job(op, in, out[0])](const Pairs& pairs) {
    isa.tensors.byte_binary(job, pairs);
  });
}

}  // namespace gannet::cpu
