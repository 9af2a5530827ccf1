// Operators that look up, scatter, sort or select by the values of their inputs.
#include <cmath>

#include "core/type_switch.h"
#include "formats/onnx/converters.h"
#include "graph/compose.h"

namespace gannet::onnx {
namespace {

/// The coordinates [..., rank] of each element of `indices`, with its value in place of the one on `axis`.
Term coordinates_of(Term indices, Index axis) {
  std::vector<Value> parts;
  for (Index each = 0; each < indices.rank(); ++each) {
    const Term part = each == indices.axis(axis) ? indices.cast(DataType::Int64)
                                                 : indices.positions(each).broadcast(indices.sizes());
    parts.push_back(part.expand({-1}));
  }
  return indices.composer().concat(parts, -1);
}

Scatter scatter_of(const Translation& source) {
  using enum Scatter::Kind;
  return {source.choice<Scatter::Kind>(
              "reduction", {{"none", Replace}, {"add", Add}, {"mul", Mul}, {"max", Max}, {"min", Min}}),
          Scatter::Negative::CountsFromEnd};
}

void convert_scatter_elements(const Translation& source) {
  source.bind(source.input(0).then(
      scatter_of(source), {coordinates_of(source.input(1), source.integer("axis", 0)), source.input(2)}));
}

void convert_cache_update(const Translation& source) {
  const Term cache = source.input(0);
  const Term update = source.input(1);
  const Index axis = source.integer("axis", -2);
  Term places = update.positions(axis);
  if (source.input(2)) places = places + source.input(2).expand(axes_from(1, update.rank()));
  if (source.choice<bool>("mode", {{"linear", false}, {"circular", true}}))
    places = places.with(Binary::Kind::FloorMod, cache.size(axis));
  source.bind(cache.then(Scatter{}, {coordinates_of(places.broadcast(update.sizes()), axis), update}));
}

void convert_compress(const Translation& source) {
  const bool is_flat = source.attribute("axis") == nullptr;
  const Term x = is_flat ? source.input(0).reshape({-1}) : source.input(0);
  source.bind(x.gather(source.input(1).then(Locate{}).squeeze(1), source.integer("axis", 0)));
}

void convert_one_hot(const Translation& source) {
  const Term depth = source.input(1).cast(DataType::Int64).reshape({1});
  const Term indices = source.input(0).cast(DataType::Int64);
  const Term from_front = (indices < indices.like(0)).select(indices + depth.squeeze(0), indices);
  const auto value = [&](Index which) { return source.input(2).gather(source.builder().number(which)); };
  source.bind(one_hot(from_front, depth, source.integer("axis", -1)).select(value(1), value(0)));
}

void convert_top_k(const Translation& source) {
  source.ignore({"sorted"});
  const Index axis = source.integer("axis", -1);
  const std::vector<Term> results = source.builder().steps(
      TopK{source.flag("largest", true)}, {source.input(0).move_axis(axis, -1), source.list(1, "k")});
  source.bind_outputs({results[0].move_axis(-1, axis), results[1].cast(DataType::Int64).move_axis(-1, axis)});
}

void convert_unique(const Translation& source) {
  const Builder& builder = source.builder();
  const int axis = source.integer("axis", 0);
  const Term x = source.attribute("axis") == nullptr ? source.input(0).reshape({-1}) : source.input(0);
  const Term numbers = x.data_type() == DataType::Bool ? x.cast(DataType::UInt8) : x;
  const std::vector<Term> found =
      builder.steps(Unique{source.flag("sorted", true)}, {numbers.move_axis(axis, 0)});
  const auto counted = [&](Term list) { return list.slice(0, builder.list({0}), found[3]); };
  const Term firsts = counted(found[0]);
  source.bind_outputs({x.gather(firsts, axis), firsts, found[2], counted(found[1])});
}

void convert_suppression(const Translation& source) {
  const Builder& builder = source.builder();
  Term boxes = source.input(0);
  if (source.flag("center_point_box")) {
    const Term half = boxes.slice(2, 2) * 0.5;
    boxes = builder.concat({boxes.slice(2, 0, 2) - half, boxes.slice(2, 0, 2) + half}, 2);
  }
  const auto given = [&](std::size_t index, Term fallback) {
    return source.input(index) ? source.input(index) : fallback;
  };
  const std::vector<Term> picked =
      builder.steps(PickBoxes{}, {boxes, source.input(1), given(2, builder.number(0)),
                                  given(3, boxes.like(0)), given(4, boxes.like(-HUGE_VAL))});
  source.bind(picked[0].declared({unknown, 3}, {}).slice(0, builder.list({0}), picked[2]));
}

void convert_reverse_sequence(const Translation& source) {
  source.bind(reverse_sequences(source.input(0), source.input(1), source.integer("batch_axis", 1),
                                source.integer("time_axis", 0)));
}

/// The negative of each target's log-probability, weighted and reduced.
Term likelihood_loss(const Translation& source, Term log_probabilities) {
  Term targets = source.input(1).cast(DataType::Int64);
  Term weights = log_probabilities.like(1).broadcast(targets.sizes());
  Term counts = source.builder().term({});
  if (const std::vector<Index> ignored = source.integers("ignore_index"); !ignored.empty()) {
    counts = targets.is(Compare::Kind::NotEqual, source.builder().number(ignored[0]));
    targets = counts.select(targets, targets.like(0));
    weights = counts.cast(weights.data_type());
  }
  if (source.input(2)) weights = weights * source.real(2).gather(targets);
  Term losses = gather_elements(log_probabilities, targets.expand({1}), 1).squeeze(1).map(Unary::Kind::Neg);
  // A weight of zero would not cancel an infinite loss.
  if (counts) losses = counts.select(losses, losses.like(0));
  losses = losses * weights;
  const auto total = [](Term x) { return x.reshape({-1}).reduce(Reduce::Kind::Sum, {0}, false); };
  const int reduction = source.choice<int>("reduction", {{"mean", 2}, {"sum", 1}, {"none", 0}});
  if (reduction == 0) return losses;
  return reduction == 1 ? total(losses) : total(losses) / total(weights);
}

void convert_cross_entropy(const Translation& source) {
  const Term log_probabilities = softmax_along(source.real(0), 1, 13, true);
  source.bind_like_input(likelihood_loss(source, log_probabilities));
  source.bind_like_input(log_probabilities, 1);
}

constexpr Converter indexing_table[] = {
    {"Compress", convert_compress},
    {"Gather",
     [](const Translation& source) {
       source.bind(source.input(0).gather(source.input(1), source.integer("axis", 0)));
     }},
    {"GatherElements",
     [](const Translation& source) {
       source.bind(gather_elements(source.input(0), source.input(1), source.integer("axis", 0)));
     }},
    {"GatherND",
     [](const Translation& source) {
       source.bind(source.input(0).then(GatherNd{source.integer("batch_dims", 0), true}, {source.input(1)}));
     }},
    {"NegativeLogLikelihoodLoss",
     [](const Translation& source) { source.bind_like_input(likelihood_loss(source, source.real(0))); }},
    {"NonMaxSuppression", convert_suppression},
    {"NonZero",
     [](const Translation& source) {
       source.bind(source.input(0).cast(DataType::Bool).then(Locate{}).transpose({1, 0}));
     }},
    {"OneHot", convert_one_hot},
    {"ReverseSequence", convert_reverse_sequence},
    {"Scatter", convert_scatter_elements},
    {"ScatterElements", convert_scatter_elements},
    {"ScatterND",
     [](const Translation& source) {
       source.bind(source.builder().step(scatter_of(source), source.inputs()));
     }},
    {"SoftmaxCrossEntropyLoss", convert_cross_entropy},
    {"TensorScatter", convert_cache_update},
    {"TopK", convert_top_k},
    {"Unique", convert_unique},
};

}  // namespace

Term gather_elements(Term data, Term indices, Index axis) {
  return data.then(
      GatherNd{.takes_negatives = true},
      {coordinates_of(indices.type().shape.has_rank() ? indices : indices.with_rank(data.rank()), axis)});
}

std::span<const Converter> indexing_converters() { return indexing_table; }

}  // namespace gannet::onnx
