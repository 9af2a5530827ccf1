// Reductions, and the normalizations that are made of them.
#include <cmath>

#include "core/type_switch.h"
#include "formats/onnx/converters.h"

namespace gannet::onnx {
namespace {

using Fold = Reduce::Kind;

/// The axes of a ReduceX node. With none listed, it takes all of them, or with a flag none.
class ReducedAxes {
 public:
  explicit ReducedAxes(const Translation& source)
      : axes_(source.list(1, "axes")), keeps_rank_(source.flag("keepdims", true)) {
    const bool may_be_none = source.flag("noop_with_empty_axes");
    const Builder& builder = source.builder();
    const auto all = [&] { return source.input(0).sizes().positions(0); };
    if (!axes_ || axes_.type().shape.count() == 0) {
      axes_ = may_be_none ? builder.list({}) : all();
    } else if (!may_be_none && axes_.type().shape == Shape{unknown}) {
      // Only a run can tell whether the list is empty.
      const Term is_empty = axes_.size(0).is(Compare::Kind::Equal, builder.number(0)).cast(DataType::Int64);
      axes_ = builder.concat({axes_, all().slice(0, builder.list({0}), is_empty * Shape::max_rank)});
    }
  }

  Term operator()(Term x, Fold kind) const { return x.then(Reduce{kind, keeps_rank_}, {axes_}); }

  Term keeping_rank(Term x, Fold kind) const { return x.then(Reduce{kind, true}, {axes_}); }

 private:
  Term axes_;
  bool keeps_rank_;
};

/// Roots and logarithms of integers are taken in float64.
Term real_input(const Translation& source) {
  const Term x = source.real(0);
  return is_integer(x.data_type()) ? x.cast(DataType::Float64) : x;
}

template <Fold Kind>
void convert_reduce(const Translation& source) {
  source.bind(ReducedAxes{source}(source.input(0), Kind));
}

Term sum_of_squares(const Translation& source, Term x) { return ReducedAxes{source}(x * x, Fold::Sum); }

/// A number to take from each exponent, so that none overflows. It is zero where the largest is infinite.
Term finite_or_zero(Term largest) {
  return (largest.map(Unary::Kind::Abs) < largest.like(HUGE_VAL)).select(largest, largest.like(0));
}

void convert_log_sum_exp(const Translation& source) {
  const ReducedAxes reduce{source};
  const Term x = real_input(source);
  const Term shift = finite_or_zero(reduce.keeping_rank(x, Fold::Max));
  source.bind_like_input(reduce((x - shift).map(Unary::Kind::Exp), Fold::Sum).map(Unary::Kind::Log) +
                         reduce(shift, Fold::Max));
}

template <bool Largest>
void convert_arg_reduce(const Translation& source) {
  const Term x = source.input(0);
  const Index axis = source.integer("axis", 0);
  const Term axes = source.builder().list({axis});
  const ArgReduce find{Largest, DataType::Int64};
  const Term found = source.flag("select_last_index")
                         ? x.size(axis).squeeze(0) - 1 - x.then(Reverse{}, {axes}).then(find, {axes})
                         : x.then(find, {axes});
  source.bind(source.flag("keepdims", true) ? found.expand({axis}) : found);
}

template <bool Multiplies>
void convert_accumulate(const Translation& source) {
  source.bind(source.builder().step(Accumulate{Multiplies, source.flag("exclusive"), source.flag("reverse")},
                                    source.inputs()));
}

/// Applies a function of rows to all the axes from `axis` on, taken as one.
template <class Function>
Term on_trailing_axes(Term x, Index axis, const Function& function) {
  if (axis == -1 || (x.type().shape.has_rank() && x.axis(axis) == x.rank() - 1)) return function(x);
  return function(merge_axes(x, axis)).reshape(x.sizes());
}

/// Before opset 13, the softmax family takes every axis from `axis` on.
template <class Function>
Term along_axis(Term x, Index axis, Index opset, const Function& function) {
  return opset < 13 ? on_trailing_axes(x, axis, function)
                    : function(x.move_axis(axis, -1)).move_axis(-1, axis);
}

Index softmax_axis(const Translation& source) { return source.integer("axis", source.opset() < 13 ? 1 : -1); }

template <bool Logarithm>
void convert_softmax(const Translation& source) {
  source.bind(softmax_along(source.input(0), softmax_axis(source), source.opset(), Logarithm));
}

void convert_hardmax(const Translation& source) {
  source.bind(along_axis(source.input(0), softmax_axis(source), source.opset(), [&](Term rows) {
    const Term best = rows.then(ArgReduce{true, DataType::Int64}, {source.builder().list({-1})});
    return best.expand({-1}).is(Compare::Kind::Equal, rows.positions(-1)).cast(rows.data_type());
  }));
}

Term variance_of(Term centered, const std::vector<Index>& axes) {
  return (centered * centered).reduce(Fold::Mean, axes);
}

/// One number for each channel, shaped to broadcast over `image`.
Term per_channel(Term numbers, Term image) {
  return numbers.expand(axes_from(1, image.rank() - numbers.rank()));
}

template <bool Centers>
void convert_layer_norm(const Translation& source) {
  source.ignore({"stash_type"});
  const LayerNorm norm{source.number("epsilon", 1e-5F), Centers};
  const Index axis = source.integer("axis", -1);
  const Term x = source.real(0);
  const Term gain = source.real(1);
  const Term bias = source.real(2);
  const auto is_row = [](Term each) {
    return !each || (each.type().shape.rank() == 1 && each.type().shape[0] > 1);
  };
  if (axis == -1 && is_row(gain) && is_row(bias)) {
    source.bind_like_input(x.then(norm, {gain, bias}));
  } else {
    const Term scaled = on_trailing_axes(x, axis, [&](Term rows) { return rows.then(norm); }) * gain;
    source.bind_like_input(bias ? scaled + bias : scaled);
  }
  if (!source.wants(1) && !source.wants(2)) return;
  const std::vector<Index> axes = axes_from(x.axis(axis), x.rank());
  const Term mean = x.reduce(Fold::Mean, axes);
  source.bind(mean, 1);
  source.bind((variance_of(x - mean, axes) + norm.epsilon).map(Unary::Kind::Rsqrt), 2);
}

void convert_batch_norm(const Translation& source) {
  source.ignore({"spatial", "is_test"});
  const Term x = source.real(0);
  const auto parameter = [&](std::size_t index) { return source.input(index).cast(x.data_type()); };
  const float momentum = source.number("momentum", 0.9F);
  Term mean = parameter(3);
  Term variance = parameter(4);
  if (source.flag("training_mode")) {
    std::vector<Index> axes = axes_from(0, x.rank());
    std::erase(axes, 1);
    const Term center = x.reduce(Fold::Mean, axes);
    mean = center.reshape({-1});
    variance = variance_of(x - center, axes).reshape({-1});
    source.bind((parameter(3) * momentum + mean * (1 - momentum)).cast(source.input(3).data_type()), 1);
    source.bind((parameter(4) * momentum + variance * (1 - momentum)).cast(source.input(4).data_type()), 2);
  }
  const Term gain = parameter(1) / (variance + source.number("epsilon", 1e-5F)).map(Unary::Kind::Sqrt);
  source.bind_like_input(x * per_channel(gain, x) + per_channel(parameter(2) - mean * gain, x));
}

void convert_instance_norm(const Translation& source) {
  const Term x = source.real(0);
  const std::vector<Index> axes = axes_from(2, x.rank());
  const Term centered = x - x.reduce(Fold::Mean, axes);
  const Term gain = (variance_of(centered, axes) + source.number("epsilon", 1e-5F)).map(Unary::Kind::Rsqrt) *
                    per_channel(source.real(1), x);
  source.bind_like_input(centered * gain + per_channel(source.real(2), x));
}

/// Opset 18 has a gain and a bias for each group, and opset 21 for each channel.
void convert_group_norm(const Translation& source) {
  source.ignore({"stash_type"});
  const Term x = source.real(0);
  const auto affine = [&](Term y) {
    return y * per_channel(source.real(1), y) + per_channel(source.real(2), y);
  };
  const Term groups = split_axis(merge_axes(x, 1).with_rank(2), 1, source.integer("num_groups"), unknown)
                          .then(LayerNorm{source.number("epsilon", 1e-5F)});
  source.bind_like_input(source.opset() < 21 ? affine(groups).reshape(x.sizes())
                                             : affine(groups.reshape(x.sizes())));
}

void convert_mean_variance_norm(const Translation& source) {
  const std::vector<Index> axes =
      source.attribute("axes") != nullptr ? source.integers("axes") : std::vector<Index>{0, 2, 3};
  const Term centered = source.real(0) - source.real(0).reduce(Fold::Mean, axes);
  source.bind_like_input(
      centered / (variance_of(centered, axes).map(Unary::Kind::Sqrt) + source.number("epsilon", 1e-9F)));
}

void convert_length_norm(const Translation& source) {
  const Term x = source.real(0);
  const std::vector<Index> axes{source.integer("axis", -1)};
  const int power = source.integer("p", 2);
  require(power == 1 || power == 2, "p must be 1 or 2, but is {}", power);
  const Term length = power == 1 ? x.map(Unary::Kind::Abs).reduce(Fold::Sum, axes)
                                 : (x * x).reduce(Fold::Sum, axes).map(Unary::Kind::Sqrt);
  source.bind_like_input(x / length.is(Compare::Kind::Equal, x.like(0)).select(x.like(1), length));
}

void convert_response_norm(const Translation& source) {
  const int size = source.integer("size");
  require(size > 0 && size % 2 == 1, "only an odd size is supported, and not {}", size);
  const ResponseNorm norm{size / 2, source.number("bias", 1),
                          source.number("alpha", 1e-4F) / static_cast<float>(size),
                          source.number("beta", 0.75F)};
  source.bind(source.input(0).move_axis(1, -1).then(norm).move_axis(-1, 1));
}

constexpr Converter reduction_table[] = {
    {"ArgMax", convert_arg_reduce<true>},
    {"ArgMin", convert_arg_reduce<false>},
    {"CumProd", convert_accumulate<true>},
    {"CumSum", convert_accumulate<false>},
    {"ReduceL1",
     [](const Translation& source) {
       source.bind(ReducedAxes{source}(source.input(0).map(Unary::Kind::Abs), Fold::Sum));
     }},
    {"ReduceL2",
     [](const Translation& source) {
       source.bind_like_input(sum_of_squares(source, real_input(source)).map(Unary::Kind::Sqrt));
     }},
    {"ReduceLogSum",
     [](const Translation& source) {
       source.bind_like_input(ReducedAxes{source}(real_input(source), Fold::Sum).map(Unary::Kind::Log));
     }},
    {"ReduceLogSumExp", convert_log_sum_exp},
    {"ReduceMax", convert_reduce<Fold::Max>},
    {"ReduceMean", convert_reduce<Fold::Mean>},
    {"ReduceMin", convert_reduce<Fold::Min>},
    {"ReduceProd", convert_reduce<Fold::Product>},
    {"ReduceSum", convert_reduce<Fold::Sum>},
    {"ReduceSumSquare",
     [](const Translation& source) { source.bind_like_input(sum_of_squares(source, source.real(0))); }},

    {"BatchNormalization", convert_batch_norm},
    {"GroupNormalization", convert_group_norm},
    {"Hardmax", convert_hardmax},
    {"InstanceNormalization", convert_instance_norm},
    {"LRN", convert_response_norm},
    {"LayerNormalization", convert_layer_norm<true>},
    {"LogSoftmax", convert_softmax<true>},
    {"LpNormalization", convert_length_norm},
    {"MeanVarianceNormalization", convert_mean_variance_norm},
    {"RMSNormalization", convert_layer_norm<false>},
    {"Softmax", convert_softmax<false>},
};

}  // namespace

Term softmax_along(Term data, Index axis, Index opset, bool logarithm) {
  return along_axis(data, axis, opset, [&](Term rows) { return rows.then(Softmax{.logarithm = logarithm}); });
}

std::span<const Converter> reduction_converters() { return reduction_table; }

}  // namespace gannet::onnx
