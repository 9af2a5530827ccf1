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
        flip_(flip_of(site.in[0])) {
    const SoftmaxArithmetic arithmetic{op, site.in[0]};
    for (int distance = 0; distance < 256; ++distance) {
      exponentials_[distance] = arithmetic.exponential(distance);
      summands_[distance] = SoftmaxArithmetic::summand(exponentials_[distance]);
    }
  }

  void operator()(const std::byte* row, std::byte* out, Index depth) const {
    const auto* in = reinterpret_cast<const std::uint8_t*>(row);
    const std::uint8_t flip = flip_;
    std::uint8_t largest = 0;
    for (Index i = 0; i < depth; ++i) largest = std::max<std::uint8_t>(largest, in[i] ^ flip);
    std::int64_t sum = 0;
    for (Index i = 0; i < depth; ++i) sum += summands_[largest - (in[i] ^ flip)];
    const Multiplier normalize = SoftmaxArithmetic::normalizer(sum);
    // A long row looks its results up. A shift by 32 or more leaves nothing of a fraction.
    const bool is_long = depth > 256;
    std::array<std::int32_t, 256> weights;  // NOLINT(*-member-init)
    for (Index i = 0; i < std::min<Index>(depth, 256); ++i) {
      weights[i] = exponentials_[static_cast<std::uint8_t>(largest - ((is_long ? i : in[i]) ^ flip))];
    }
    std::array<std::byte, 256> shares;  // NOLINT(*-member-init)
    scale_(normalize.right_shift() < 32 ? scaling_of(normalize) : Scaling{}, {flip, 0, 0, 255},
           weights.data(), is_long ? shares.data() : out, std::min<Index>(depth, 256));
    if (is_long) lookup_(shares.data(), row, out, depth);
  }

 private:
  decltype(TensorKernels::scale_to_bytes) scale_;
  decltype(TensorKernels::lookup) lookup_;
  std::uint8_t flip_;
  std::array<std::int32_t, 256> exponentials_{};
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

Refusal refusal_of(const Softmax& op, const Operands& in, const TensorType& /*result*/) {
  if (in[0].is_quantized() && (op.logarithm || !is_byte(in[0].data_type)))
    return "it has no kernel for this form";
  return type_refusal(in[0]);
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
