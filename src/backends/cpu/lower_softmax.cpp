#include "backends/cpu/lowering.h"

namespace gannet::cpu {
namespace {

/// An 8-bit element lies at one of 256 distances below the largest, so its exponential is in a table.
class ByteSoftmax {
 public:
  ByteSoftmax(const Softmax& op, const TensorType& input) : flip_(flip_of(input)) {
    const SoftmaxArithmetic arithmetic{op, input};
    for (int distance = 0; distance < 256; ++distance) {
      exponentials_[distance] = arithmetic.exponential(distance);
      summands_[distance] = SoftmaxArithmetic::summand(exponentials_[distance]);
    }
  }

  void operator()(const std::uint8_t* in, std::uint8_t* out, Index depth) const {
    const std::uint8_t flip = flip_;
    std::uint8_t largest = 0;
    for (Index i = 0; i < depth; ++i) largest = std::max<std::uint8_t>(largest, in[i] ^ flip);
    std::int64_t sum = 0;
    for (Index i = 0; i < depth; ++i) sum += summands_[largest - (in[i] ^ flip)];
    const Multiplier normalize = SoftmaxArithmetic::normalizer(sum);
    const auto share = [&](Index distance) -> std::uint8_t {
      return saturate<std::uint8_t>(normalize(exponentials_[distance])) ^ flip;
    };
    if (depth < 256) {
      for (Index i = 0; i < depth; ++i) out[i] = share(largest - (in[i] ^ flip));
      return;
    }
    std::array<std::uint8_t, 256> shares{};
    for (int value = 0; value <= largest; ++value) shares[value ^ flip] = share(largest - value);
    for (Index i = 0; i < depth; ++i) out[i] = shares[in[i]];
  }

 private:
  std::uint8_t flip_;
  std::array<std::int32_t, 256> exponentials_{};
  std::array<std::int32_t, 256> summands_{};
};

}  // namespace

Refusal refusal_of(const Softmax& op, const Operands& in, const TensorType& /*result*/) {
  return op.logarithm ? Refusal{"it has no kernel for the logarithm"} : type_refusal(in[0]);
}

Task task_for(const Isa& isa, const Softmax& op, const Operands& in, const ResultTypes& /*out*/) {
  constexpr Index cost = 16;
  const Index depth = in[0].shape.back();
  const Index rows = in[0].shape.count() / depth;
  if (!in[0].is_quantized()) {
    return {[&isa, op, rows, depth](const Call& call) {
      in_parts(call.threads, rows, depth * cost, [&](Index first, Index last) {
        isa.tensors.real_softmax(op.beta, call.in<float>(0) + first * depth,
                                 call.out<float>() + first * depth, last - first, depth);
      });
    }};
  }
  return {[softmax = ByteSoftmax{op, in[0]}, rows, depth](const Call& call) {
    in_parts(call.threads, rows, depth * cost, [&](Index first, Index last) {
      for (Index at = first * depth; at < last * depth; at += depth) {
        softmax(call.in<std::uint8_t>(0) + at, call.out<std::uint8_t>() + at, depth);
      }
    });
  }};
}

}  // namespace gannet::cpu
