// Operators that scale each row by a function of the row.
#include "backends/common/normalizing.h"
#include "backends/cpu/lines.h"

namespace gannet::cpu {
namespace {

/// A row's factor is a long chain of scalar steps. Those of several rows overlap if they are taken together.
constexpr Index group = 16;

template <class T>
using EachRow = std::array<T, group>;

Lines some_of(const Lines& lines, Index first, Index count) {
  const Index offset = first * lines.depth * static_cast<Index>(size_of(lines.type));
  return {lines.type, lines.in + offset, lines.end, lines.out + offset, count, lines.depth};
}

/// An 8-bit element lies at one of 256 distances below the largest, so its exponential is in a table.
template <class T>
class ByteSoftmax {
 public:
  ByteSoftmax(const Softmax& op, const Site& site)
      : kernels_(site.isa.tensors),
        result_{flip_of(site.in[0]), static_cast<std::int16_t>(op.logarithm ? 255 : 0), 0, 255},
        is_logarithm_(op.logarithm) {
    const SoftmaxArithmetic arithmetic{op, site.in[0]};
    for (int distance = 0; distance < 256; ++distance) {
      const std::int32_t exponential = arithmetic.exponential(distance);
      summands_[255 - distance] = SoftmaxArithmetic::summand(exponential);
      // Any logarithm below -16 gives the lowest byte.
      terms_[255 - distance] =
          is_logarithm_ ? std::max(arithmetic.exponent(distance), -(1 << 30)) : exponential;
    }
  }

  void operator()(const Lines& lines) const {
    EachRow<std::int32_t> largest;  // NOLINT(*-member-init)
    kernels_.fold_lines(PoolRow::Kind::Max,
                        {lines.type, lines.in, lines.end, reinterpret_cast<std::byte*>(largest.data()),
                         lines.count, lines.depth});
    // A long row gets the results of all 256 bytes, and looks its own up.
    const bool is_long = lines.depth > longest;
    const Index width = std::min(lines.depth, longest);
    std::array<std::int32_t, group * longest> terms;  // NOLINT(*-member-init)
    EachRow<std::int64_t> sums;                       // NOLINT(*-member-init)
    for (Index row = 0; row < lines.count; ++row) {
      const T* in = reinterpret_cast<const T*>(lines.in) + row * lines.depth;
      sums[row] = is_long ? gather_long(largest[row], in, lines.depth, &terms[row * width])
                          : gather(largest[row], in, width, &terms[row * width]);
    }
    EachRow<LineScaling> scalings;  // NOLINT(*-member-init)
    (is_logarithm_ ? settle_logarithms : settle_shares)(sums.data(), lines.count, scalings.data());
    std::array<std::byte, group * longest> tables;  // NOLINT(*-member-init)
    const auto source = std::as_bytes(std::span{terms}.first(lines.count * width));
    kernels_.scale_lines(scalings.data(), result_,
                         {DataType::Int32, source.data(), source.data() + source.size(),
                          is_long ? tables.data() : lines.out, lines.count, width});
    for (Index row = 0; is_long && row < lines.count; ++row) {
      const Lines line = some_of(lines, row, 1);
      kernels_.lookup(&tables[row * longest], line.in, line.out, line.depth);
    }
  }

 private:
  static constexpr Index longest = 256;

  /// Writes the term of each element, and returns the sum of the exponentials.
  std::int64_t gather(std::int32_t largest, const T* in, Index count, std::int32_t* terms) const {
    const std::int64_t* summands = &summands_[255 - largest];
    const std::int32_t* table = &terms_[255 - largest];
    std::int64_t sum = 0;
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) {
      const Index element = in[i];
      sum += summands[element];
      terms[i] = table[element];
      asm("" : "+r"(sum));  // GCC's vector code for this takes twice as long.
    }
    return sum;
  }

  std::int64_t gather_long(std::int32_t largest, const T* in, Index count, std::int32_t* terms) const {
    for (int i = 0; i < longest; ++i) terms[i] = terms_[255 - largest + static_cast<T>(i)];
    const std::int64_t* summands = &summands_[255 - largest];
    std::int64_t sum = 0;
#pragma GCC unroll 8
    for (Index i = 0; i < count; ++i) sum += summands[in[i]];
    return sum;
  }

  static void settle_logarithms(const std::int64_t* sums, Index count, LineScaling* scalings) {
    EachRow<UnfinishedLog> logs;  // NOLINT(*-member-init)
    for (Index row = 0; row < count; ++row) logs[row] = UnfinishedLog::of(saturate<std::int32_t>(sums[row]));
    for (Index row = 0; row < count; ++row)
      scalings[row] = {-logs[row].finish(), {INT32_MAX, 0, SoftmaxArithmetic::log_fraction_bits}};
  }

  static void settle_shares(const std::int64_t* sums, Index count, LineScaling* scalings) {
    for (Index row = 0; row < count; ++row) {
      // A shift by 32 or more leaves nothing of a fraction.
      const Multiplier normalize = SoftmaxArithmetic::normalizer(sums[row]);
      scalings[row] = {0, normalize.right_shift() < 32 ? scaling_of(normalize) : Scaling{}};
    }
  }

  const TensorKernels& kernels_;
  ByteResult result_;
  bool is_logarithm_;
  // By 255 less the distance. The zeros after that are for elements above the largest.
  std::array<std::int32_t, 511> terms_{};
  std::array<std::int64_t, 384> summands_{};
};

/// The exponentials wait in the result for their sum.
class WideSoftmax {
 public:
  WideSoftmax(const Softmax& op, const Site& site)
      : kernels_(site.isa.tensors), arithmetic_(op, site.in[0]) {}

  void operator()(const Lines& lines) const {
    EachRow<std::int64_t> sums;  // NOLINT(*-member-init)
    for (Index row = 0; row < lines.count; ++row)
      sums[row] = kernels_.wide_exponentials(scaling_of(arithmetic_.to_curve), arithmetic_.curve.knots(),
                                             some_of(lines, row, 1));
    for (Index row = 0; row < lines.count; ++row) {
      const WideSoftmaxArithmetic::Share share{sums[row]};
      kernels_.wide_shares(share.factor, share.shift, some_of(lines, row, 1).out, lines.depth);
    }
  }

 private:
  const TensorKernels& kernels_;
  WideSoftmaxArithmetic arithmetic_;
};

class ByteL2Normalize {
 public:
  explicit ByteL2Normalize(const Site& site)
      : kernels_(site.isa.tensors),
        zero_point_(site.in[0].quantization.zero_point()),
        result_(byte_result(site.result, bounds_of(site.result.data_type))) {}

  void operator()(const Lines& lines) const {
    EachRow<std::int64_t> squares;  // NOLINT(*-member-init)
    for (Index row = 0; row < lines.count; ++row)
      squares[row] = kernels_.sum_of_squares(zero_point_, some_of(lines, row, 1));
    EachRow<LineScaling> scalings;  // NOLINT(*-member-init)
    for (Index row = 0; row < lines.count; ++row) {
      const UnitLength scale{squares[row], lines.type};
      scalings[row] = {-zero_point_, scaling_of(scale.multiplier)};
      scalings[row].scaling.left_shift += scale.spare_bits;
    }
    kernels_.scale_lines(scalings.data(), result_, lines);
  }

 private:
  const TensorKernels& kernels_;
  std::int32_t zero_point_;
  ByteResult result_;
};

/// Calls `kernel(call, lines)` along the last axis.
template <class Function>
Task last_axis_task(const Site& site, Function kernel) {
  const Index depth = site.result.shape.back();
  return lines_task(site.in[0], depth, 1, depth * element_bytes(site.result),
                    [kernel](const Call& call, const Lines& lines, Index /*first*/) { kernel(call, lines); });
}

template <class Normalize>
Task grouped_task(const Site& site, Normalize normalize) {
  return last_axis_task(site, [normalize](const Call&, const Lines& lines) {
    for (Index first = 0; first < lines.count; first += group)
      normalize(some_of(lines, first, std::min(group, lines.count - first)));
  });
}

}  // namespace

Refusal refusal_of(const Softmax& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return type_refusal(in[0]);
}

Task task_for(const Softmax& op, const Site& site) {
  if (!site.in[0].is_quantized()) {
    return last_axis_task(site, [op, softmax = site.isa.tensors.real_softmax](
                                    const Call&, const Lines& lines) { softmax(op, lines); });
  }
  if (site.in[0].data_type == DataType::Int16) return grouped_task(site, WideSoftmax{op, site});
  return with_type(ByteTypes{}, site.in[0].data_type,
                   [&]<class T>() { return grouped_task(site, ByteSoftmax<T>{op, site}); });
}

Task task_for(const LayerNorm& op, const Site& site) {
  return last_axis_task(site,
                        [op, normalize = site.isa.tensors.layer_norm](const Call& call, const Lines& lines) {
                          normalize(op, call.in<float>(1), call.in<float>(2), lines);
                        });
}

Task task_for(const L2Normalize& /*op*/, const Site& site) {
  if (site.in[0].is_quantized()) return grouped_task(site, ByteL2Normalize{site});
  return last_axis_task(site, [normalize = site.isa.tensors.l2_normalize](const Call&, const Lines& lines) {
    normalize(lines);
  });
}

}  // namespace gannet::cpu
