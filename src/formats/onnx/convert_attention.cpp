#include <cmath>

#include "formats/onnx/converters.h"
#include "formats/onnx/einsum.h"

namespace gannet::onnx {
namespace {

/// To [batch, heads, steps, size], from that or from [batch, steps, heads * size].
Term in_heads(const Translation& source, Term x, Text attribute) {
  source.ignore({attribute});
  return x.rank() == 3 ? split_axis(x, 2, source.integer(attribute), unknown).transpose({0, 2, 1, 3})
                       : x.with_rank(4);
}

/// Back to the form of the first input.
Term out_of_heads(const Translation& source, Term x) {
  return source.input(0).rank() == 3 ? merge_axes(x.transpose({0, 2, 1, 3}), 2) : x;
}

/// Repeats each head of the keys or values for its group of query heads.
Term for_each_head(Term shared, Term queries) {
  const Index heads = queries.type().shape[1];
  if (heads != unknown && heads == shared.type().shape[1]) return shared;
  return shared.gather(shared.composer().count_to(queries.size(1)) / (queries.size(1) / shared.size(1)), 1);
}

/// What is added to the scores, with minus infinity where a query may not see a key. It may be absent.
Term attention_bias(const Translation& source, Term queries, Term keys) {
  const Builder& builder = source.builder();
  const Term never = queries.like(-HUGE_VAL);
  Term bias = builder.term({});
  const auto allow = [&](Term allowed) { bias = allowed.select(bias ? bias : queries.like(0), never); };
  if (const Term mask = source.real(3)) {
    require(mask.rank() > 0, "the mask needs an axis for the keys");
    mask.data_type() == DataType::Bool ? allow(mask) : void(bias = mask.cast(queries.data_type()));
    const Term amounts =
        builder.concat({builder.list(std::vector<Index>(2 * mask.rank() - 1)), keys.size(2) - mask.size(-1)});
    bias = bias.then(Pad{}, {amounts, never});
  }
  const Term key_places = builder.count_to(keys.size(2));
  Term query_places = queries.positions(2);
  if (source.input(4)) query_places = query_places + source.input(4).size(2);
  if (source.input(6)) {
    const Term lengths = source.input(6).reshape({-1, 1, 1, 1});
    query_places = query_places + lengths - queries.size(2);
    allow(key_places < lengths);
  }
  if (source.flag("is_causal")) allow(key_places <= query_places);
  if (const int reach = source.integer("left_window_size", -1); reach >= 0)
    allow(key_places >= query_places - reach);
  if (const int reach = source.integer("right_window_size", -1); reach >= 0)
    allow(key_places <= query_places + reach);
  return bias;
}

void convert_attention(const Translation& source) {
  source.ignore({"softmax_precision"});
  const Builder& builder = source.builder();
  const auto with_past = [&](std::size_t input, std::size_t past) {
    const Term present = in_heads(source, source.input(input), "kv_num_heads");
    const Term all = source.input(past) ? builder.concat({source.input(past), present}, 2) : present;
    source.bind(all, input);
    return all.cast(source.real(0).data_type());
  };
  const Term queries = in_heads(source, source.real(0), "q_num_heads");
  const Term keys = with_past(1, 4);
  const Term values = with_past(2, 5);
  const Term scale = source.attribute("scale") != nullptr
                         ? queries.like(source.number("scale", 1))
                         : queries.size(3).cast(queries.data_type()).map(Unary::Kind::Rsqrt);
  const Term products = (queries * scale).then(MatMul{false, true}, {for_each_head(keys, queries)});
  const float cap = source.number("softcap", 0);
  const Term scores = cap > 0 ? (products / cap).map(Unary::Kind::Tanh) * cap : products;
  const Term bias = attention_bias(source, queries, keys);
  Term weights = (bias ? scores + bias : scores).then(Softmax{});
  // A query that may see nothing gets zeros.
  if (source.input(3) || source.input(6) || source.opset() >= 25) {
    if (bias)
      weights =
          (bias.reduce(Reduce::Kind::Max, {-1}) > bias.like(-HUGE_VAL)).select(weights, weights.like(0));
  }
  source.bind_like_input(out_of_heads(source, weights.then(MatMul{}, {for_each_head(values, queries)})));
  const int stage = source.integer("qk_matmul_output_mode", 0);
  require(!source.wants(3) || stage == 0 || stage == 3,
          "ONNX's releases disagree on qk_matmul_output_mode {}, so it is not supported", stage);
  source.bind_like_input(stage == 0 ? products : weights, 3);
}

void convert_rotary_embedding(const Translation& source) {
  const Builder& builder = source.builder();
  const Term x = in_heads(source, source.real(0), "num_heads");
  const Index listed = source.integer("rotary_embedding_dim", 0);
  const Term width = listed > 0 ? builder.list({listed}) : x.size(3);
  const Term turning = x.slice(3, builder.list({0}), width);
  const auto table = [&](std::size_t input) {
    const Term rows = source.input(3) ? source.real(input).gather(source.input(3)) : source.real(input);
    return rows.slice(2, builder.list({0}), width / 2).expand({1});
  };
  // The two halves of each pair are neighbours, or lie half the width apart.
  const bool is_interleaved = source.flag("interleaved");
  const Term pairs = is_interleaved ? split_axis(turning, 3, unknown, 2) : split_axis(turning, 3, 2, unknown);
  const int axis = is_interleaved ? 4 : 3;
  const Term first = pairs.gather(builder.number(0), axis);
  const Term second = pairs.gather(builder.number(1), axis);
  const Term cosines = table(1);
  const Term sines = table(2);
  Term turned = merge_axes(builder.concat({(first * cosines - second * sines).expand({axis}),
                                           (first * sines + second * cosines).expand({axis})},
                                          axis),
                           3);
  if (listed > 0) turned = builder.concat({turned, x.slice(3, listed)}, 3);
  source.bind_like_input(out_of_heads(source, turned));
}

void convert_einsum(const Translation& source) {
  std::vector<Term> operands;
  while (operands.size() < source.node().inputs.size()) operands.push_back(source.real(operands.size()));
  source.bind_like_input(einsum(source.text("equation", ""), operands));
}

constexpr Converter attention_table[] = {
    {"Attention", convert_attention},
    {"Einsum", convert_einsum},
    {"RotaryEmbedding", convert_rotary_embedding},
};

}  // namespace

std::span<const Converter> attention_converters() { return attention_table; }

}  // namespace gannet::onnx
