// Operators that scale each row by a function of the row.
#include "backends/common/normalizing.h"
#include "backends/cpu/lines.h"

namespace gannet::cpu {
namespace {

/// A row's factor is a long chain of scalar steps. Those of several rows overlap if they are taken together.
template <class Rows>
void in_stages(const Rows& rows, const Lines& lines) {
  constexpr Index group = 16;
  const Index step = lines.depth * static_cast<Index>(size_of(lines.type));
  std::array<typename Rows::Summary, group> summaries;  // NOLINT(*-member-init)
  for (Index first = 0; first < lines.count; first += group) {
    const Index count = std::min(group, lines.count - first);
    const auto line = [&](Index i) {
      return Lines{lines.type, lines.in + (first + i) * step, lines.end, lines.out + (first + i) * step, 1,
                   lines.depth};
    };
    for (Index i = 0; i < count; ++i) summaries[i] = rows.summarize(line(i));
    for (Index i = 0; i < count; ++i) rows.settle(summaries[i]);
    for (Index i = 0; i < count; ++i) rows.write(summaries[i], line(i));
  }
}

/// An 8-bit element lies at one of 256 distances below the largest, so its exponential is in a table.
template <class T>
class ByteSoftmax {
 public:
  struct Summary {
    std::int64_t sum;
    std::int32_t largest, log_of_sum;
    Scaling scaling;
  };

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

  Summary summarize(const Lines& line) const {
    const std::span row{reinterpret_cast<const T*>(line.in), static_cast<std::size_t>(line.depth)};
    std::int32_t largest = 0;
    kernels_.fold_lines(PoolRow::Kind::Max, {line.type, line.in, line.end,
                                             reinterpret_cast<std::byte*>(&largest), 1, line.depth});
    const std::int64_t* summands = &summands_[255 - largest];
    std::int64_t sum = 0;
#pragma GCC unroll 8
    for (const T x : row) sum += summands[x];
    return {sum, largest, 0, {}};
  }

  void settle(Summary& row) const {
    if (is_logarithm_) {
      row.log_of_sum = fixed_log(saturate<std::int32_t>(row.sum));
      row.scaling = {INT32_MAX, 0, SoftmaxArithmetic::log_fraction_bits};
      return;
    }
    // A shift by 32 or more leaves nothing of a fraction.
    const Multiplier normalize = SoftmaxArithmetic::normalizer(row.sum);
    if (normalize.right_shift() < 32) row.scaling = scaling_of(normalize);
  }

  void write(const Summary& row, const Lines& line) const {
    // A long row looks its results up.
    constexpr Index longest = 256;
    if (line.depth <= longest)
      return write_short(row, reinterpret_cast<const T*>(line.in), line.out, line.depth);
    std::array<T, longest> elements;  // NOLINT(*-member-init)
    for (int i = 0; i < longest; ++i) elements[i] = static_cast<T>(i);
    std::array<std::byte, longest> shares;  // NOLINT(*-member-init)
    write_short(row, elements.data(), shares.data(), longest);
    kernels_.lookup(shares.data(), line.in, line.out, line.depth);
  }

 private:
  void write_short(const Summary& row, const T* in, std::byte* out, Index count) const {
    const std::int32_t* table = &terms_[255 - row.largest];
    std::array<std::int32_t, 256> terms;  // NOLINT(*-member-init)
#pragma GCC unroll 8
    for (Index i = 0; i < count; ++i) terms[i] = table[in[i]];
    kernels_.scale_to_bytes(row.scaling, result_, -row.log_of_sum, terms.data(), out, count);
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
  struct Summary {
    std::int64_t sum;
    std::int32_t factor;
    int shift;
  };

  WideSoftmax(const Softmax& op, const Site& site)
      : kernels_(site.isa.tensors), arithmetic_(op, site.in[0]) {}

  Summary summarize(const Lines& line) const {
    return {kernels_.wide_exponentials(scaling_of(arithmetic_.to_curve), arithmetic_.curve.knots(), line), 0,
            0};
  }

  static void settle(Summary& row) {
    const WideSoftmaxArithmetic::Share share{row.sum};
    row = {row.sum, share.factor, share.shift};
  }

  void write(const Summary& row, const Lines& line) const {
    kernels_.wide_shares(row.factor, row.shift, line.out, line.depth);
  }

 private:
  const TensorKernels& kernels_;
  WideSoftmaxArithmetic arithmetic_;
};

class ByteL2Normalize {
 public:
  struct Summary {
    std::int64_t squares;
    Scaling scaling;
  };

  explicit ByteL2Normalize(const Site& site)
      : kernels_(site.isa.tensors),
        type_(site.in[0].data_type),
        zero_point_(site.in[0].quantization.zero_point()),
        result_(byte_result(site.result, bounds_of(type_))) {}

  Summary summarize(const Lines& line) const { return {kernels_.sum_of_squares(zero_point_, line), {}}; }

  void settle(Summary& row) const {
    const UnitLength scale{row.squares, type_};
    row.scaling = scaling_of(scale.multiplier);
    row.scaling.left_shift += scale.spare_bits;
  }

  /// As a product with the stored number 1.
  void write(const Summary& row, const Lines& line) const {
    const auto one = static_cast<std::byte>(1 ^ result_.flip);
    QuantizedBinary product{};
    product.kind = Binary::Kind::Mul;
    product.a_zero = zero_point_ + result_.flip;
    product.scaling = row.scaling;
    product.result = result_;
    kernels_.quantized_binary(product, {line.in, &one, line.out, line.depth, false, true});
  }

 private:
  const TensorKernels& kernels_;
  DataType type_;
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

template <class Rows>
Task staged_task(const Site& site, Rows rows) {
  return last_axis_task(site, [rows](const Call&, const Lines& lines) { in_stages(rows, lines); });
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
  if (site.in[0].data_type == DataType::Int16) return staged_task(site, WideSoftmax{op, site});
  return with_type(ByteTypes{}, site.in[0].data_type,
                   [&]<class T>() { return staged_task(site, ByteSoftmax<T>{op, site}); });
}

Task task_for(const LayerNorm& op, const Site& site) {
  return last_axis_task(site,
                        [op, normalize = site.isa.tensors.layer_norm](const Call& call, const Lines& lines) {
                          normalize(op, call.in<float>(1), call.in<float>(2), lines);
                        });
}

Task task_for(const L2Normalize& /*op*/, const Site& site) {
  if (site.in[0].is_quantized()) return staged_task(site, ByteL2Normalize{site});
  return last_axis_task(site, [normalize = site.isa.tensors.l2_normalize](const Call&, const Lines& lines) {
    normalize(lines);
  });
}

}  // namespace gannet::cpu
