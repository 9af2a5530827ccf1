// Operators that scale each row by a function of the row.
#include "backends/cpu/lines.h"

namespace gannet::cpu {
namespace {

/// An 8-bit element lies at one of 256 distances below the largest, so its exponential is in a table.
class ByteSoftmax {
 public:
  ByteSoftmax(const Softmax& op, const Site& site)
      : scale_(site.isa.tensors.scale_to_bytes),
        lookup_(site.isa.tensors.lookup),
        flip_(flip_of(site.in[0])),
        is_logarithm_(op.logarithm) {
    const SoftmaxArithmetic arithmetic{op, site.in[0]};
    for (int distance = 0; distance < 256; ++distance) {
      const std::int32_t exponential = arithmetic.exponential(distance);
      summands_[distance] = SoftmaxArithmetic::summand(exponential);
      // Any logarithm below -16 gives the lowest byte.
      terms_[distance] = is_logarithm_ ? std::max(arithmetic.exponent(distance), -(1 << 30)) : exponential;
    }
  }

  void operator()(const std::byte* row, std::byte* out, Index depth) const {
    const auto* in = reinterpret_cast<const std::uint8_t*>(row);
    const std::uint8_t flip = flip_;
    std::uint8_t largest = 0;
    for (Index i = 0; i < depth; ++i) largest = std::max<std::uint8_t>(largest, in[i] ^ flip);
    std::int64_t sum = 0;
    for (Index i = 0; i < depth; ++i) sum += summands_[largest - (in[i] ^ flip)];
    const std::int32_t log_of_sum = is_logarithm_ ? fixed_log(saturate<std::int32_t>(sum)) : 0;
    // A long row looks its results up.
    const bool is_long = depth > 256;
    std::array<std::int32_t, 256> terms;  // NOLINT(*-member-init)
    for (Index i = 0; i < std::min<Index>(depth, 256); ++i)
      terms[i] = terms_[static_cast<std::uint8_t>(largest - ((is_long ? i : in[i]) ^ flip))] - log_of_sum;
    std::array<std::byte, 256> shares;  // NOLINT(*-member-init)
    scale_(scaling_for(sum), {flip, static_cast<std::int16_t>(is_logarithm_ ? 255 : 0), 0, 255}, terms.data(),
           is_long ? shares.data() : out, std::min<Index>(depth, 256));
    if (is_long) lookup_(shares.data(), row, out, depth);
  }

 private:
  Scaling scaling_for(std::int64_t sum) const {
    if (is_logarithm_) return {INT32_MAX, 0, SoftmaxArithmetic::log_fraction_bits};
    // A shift by 32 or more leaves nothing of a fraction.
    const Multiplier normalize = SoftmaxArithmetic::normalizer(sum);
    return normalize.right_shift() < 32 ? scaling_of(normalize) : Scaling{};
  }

  decltype(TensorKernels::scale_to_bytes) scale_;
  decltype(TensorKernels::lookup) lookup_;
  std::uint8_t flip_;
  bool is_logarithm_;
  std::array<std::int32_t, 256> terms_{};
  std::array<std::int32_t, 256> summands_{};
};

/// Calls `kernel(call, lines)` along the last axis.
template <class Function>
Task last_axis_task(const Site& site, Function kernel) {
  const Index depth = site.result.shape.back();
  return lines_task(site.in[0], depth, 1, depth * element_bytes(site.result),
                    [kernel](const Call& call, const Lines& lines, Index /*first*/) { kernel(call, lines); });
}

}  // namespace

Refusal refusal_of(const Softmax& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return in[0].data_type == DataType::Int16 ? "it has no int16 softmax" : type_refusal(in[0]);
}

Task task_for(const Softmax& op, const Site& site) {
  if (!site.in[0].is_quantized()) {
    return last_axis_task(site, [op, softmax = site.isa.tensors.real_softmax](
                                    const Call&, const Lines& lines) { softmax(op, lines); });
  }
  return last_axis_task(site, [softmax = ByteSoftmax{op, site}](const Call&, const Lines& lines) {
    for (Index at = 0; at < lines.count * lines.depth; at += lines.depth)
      softmax(lines.in + at, lines.out + at, lines.depth);
  });
}

Task task_for(const LayerNorm& op, const Site& site) {
  return last_axis_task(site,
                        [op, normalize = site.isa.tensors.layer_norm](const Call& call, const Lines& lines) {
                          normalize(op, call.in<float>(1), call.in<float>(2), lines);
                        });
}

Refusal refusal_of(const L2Normalize& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return in[0].is_quantized() ? "it normalizes only floats" : Refusal{};
}

Task task_for(const L2Normalize& /*op*/, const Site& site) {
  return last_axis_task(site, [normalize = site.isa.tensors.l2_normalize](const Call&, const Lines& lines) {
    normalize(lines);
  });
}

}  // namespace gannet::cpu
