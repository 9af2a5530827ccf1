// Operators that look up, scatter, sort or select by the values of their inputs.
#include "formats/tflite/converters.h"
#include "graph/compose.h"

namespace gannet::tflite {
namespace {

void convert_embedding_lookup(const Translation& source) {
  const Term table = source.ranked(1);
  if (table.data_type() == source.output_type().data_type)
    return source.emit(Gather{}, {table, source.input(0)});
  const Quantization& grid = table.type().quantization;
  require(!grid.empty() && grid.axis == 0, "a table of {} cannot give {}", table.type(),
          source.output_type());
  const auto rows = [&](Term all) { return all.then(Gather{}, {source.input(0)}); };
  Term scales = source.constant(Tensor::of({std::ssize(grid.scales)}, grid.scales));
  if (grid.is_per_channel()) scales = rows(scales).expand(axes_from(1, table.rank()));
  source.bind_output(0, rows(table.cast(table.data_type())).cast(DataType::Float32) * scales);
}

void convert_hashtable_lookup(const Translation& source) {
  const auto [rows, hits] = look_up(source.input(0), source.input(1), source.ranked(2));
  source.bind_output(0, rows);
  source.bind_output(1, hits.cast(DataType::UInt8));
}

void convert_projection(const Translation& source) {
  const int kind = source.options<file::ProjectionOptions>().kind();
  require(kind == 1 || kind == 2, "there is no projection type {}", kind);
  source.emit(
      HashProjection{kind == 1 ? HashProjection::Kind::OffsetSignatures : HashProjection::Kind::Bits});
}

void convert_one_hot(const Translation& source) {
  const Term hot = one_hot(source.ranked(0), source.input(1), source.options<file::OneHotOptions>().axis());
  source.bind_output(0, hot.select(source.input(2), source.input(3)));
}

void convert_sparse_to_dense(const Translation& source) {
  Term indices = source.ranked(0);
  if (indices.rank() < 2) indices = indices.reshape({-1, 1});
  source.emit(Scatter{}, {source.input(3).broadcast(source.input(1)), indices,
                          source.input(2).broadcast(indices.size(0))});
}

void convert_scatter(const Translation& source) {
  source.emit(Scatter{Scatter::Kind::Add},
              {source.input(1).like(0).broadcast(source.input(2)), source.input(0), source.input(1)});
}

void emit_segments(const Translation& source, Scatter::Kind kind, Term count) {
  const Term data = source.input(0);
  const Term segments = source.ranked(1);
  const double largest = std::numeric_limits<float>::max();
  const std::array starts{0.0, 0.0, 1.0, -largest, largest};
  const Term shape =
      source.concat({count.cast(DataType::Int64).reshape({1}), data.sizes().slice(0, segments.rank())});
  source.emit(Scatter{kind, Scatter::Negative::IsSkipped},
              {data.like(starts.at(static_cast<int>(kind))).broadcast(shape), segments.expand({-1}), data});
}

template <Scatter::Kind Kind>
void convert_segments(const Translation& source) {
  emit_segments(source, Kind, source.input(2));
}

void convert_sorted_segments(const Translation& source) {
  const Term ends = source.concat({source.network().integers({0}), source.input(1) + 1});
  emit_segments(source, Scatter::Kind::Add, ends.reduce(Reduce::Kind::Max, {0}));
}

/// Whether each element of the last two axes is on the diagonal.
Term diagonal_of(Term matrices) {
  return matrices.positions(-2).is(Compare::Kind::Equal, matrices.positions(-1));
}

void convert_diagonal(const Translation& source) {
  const Term row = source.input(0).expand({-2});
  const Term columns = row.positions(-1);
  source.emit(Select{}, {columns.expand({-1}).is(Compare::Kind::Equal, columns), row, row.like(0)});
}

void convert_set_diagonal(const Translation& source) {
  const Term matrices = source.input(0);
  const Term diagonal = source.input(1);
  const Term row = diagonal.gather(matrices.positions(-1).with(Binary::Kind::Min, diagonal.size(-1) - 1), -1);
  source.emit(Select{}, {diagonal_of(matrices), row.expand({-2}), matrices});
}

void convert_reverse_sequence(const Translation& source) {
  const auto& options = source.options<file::ReverseSequenceOptions>();
  source.bind_output(
      0, reverse_sequences(source.ranked(0), source.input(1), options.batch_axis(), options.time_axis()));
}

void convert_top_k(const Translation& source) {
  const std::vector<Term> results =
      source.steps(TopK{}, {source.input(0), source.input(1).cast(DataType::Int32)});
  source.bind_output(0, results[0]);
  source.bind_output(1, results[1].cast(source.output_type(1).data_type));
}

void convert_unique(const Translation& source) {
  const std::vector<Term> found = source.steps(Unique{}, {source.input(0)});
  source.bind_output(0, source.input(0).gather(found[0].slice(0, source.list({0}), found[3])));
  source.bind_output(1, found[2].cast(source.output_type(1).data_type));
}

void convert_bucketize(const Translation& source) {
  const auto boundaries = numbers_of<double>(source.options<file::BucketizeOptions>().boundaries());
  const Term passed = source.input(0).cast(DataType::Float64).expand({-1}) >=
                      source.constant(Tensor::of({std::ssize(boundaries)}, boundaries));
  source.bind_output(0, passed.cast(DataType::Int32).reduce(Reduce::Kind::Sum, {-1}, false));
}

/// Version 5 takes sigma, and also gives the scores.
void convert_suppression(const Translation& source) {
  const Term most = source.input(2).cast(DataType::Int64).reshape({1});
  const std::vector<Term> picked =
      source.steps(PickBoxes{true}, {source.input(0).expand({0}), source.input(1).expand({0, 1}), most,
                                     source.input(3), source.input(4), source.input(5)});
  const auto padded = [&](Term list) {
    return list.then(Pad{}, {source.concat({source.list({0}), most - list.size(0)})});
  };
  source.bind_output(0, padded(picked[0].gather(source.number(2), 1).cast(DataType::Int32)));
  if (source.input(5)) source.bind_output(1, padded(picked[1]));
  source.bind_output(source.input(5) ? 2 : 1, picked[2].squeeze(0).cast(DataType::Int32));
}

constexpr Converter indexing_table[] = {
    {Builtin::BUCKETIZE, convert_bucketize},
    {Builtin::EMBEDDING_LOOKUP, convert_embedding_lookup},
    {Builtin::HASHTABLE_LOOKUP, convert_hashtable_lookup},
    {Builtin::LSH_PROJECTION, convert_projection},
    {Builtin::MATRIX_DIAG, convert_diagonal},
    {Builtin::MATRIX_SET_DIAG, convert_set_diagonal},
    {Builtin::NON_MAX_SUPPRESSION_V4, convert_suppression},
    {Builtin::NON_MAX_SUPPRESSION_V5, convert_suppression},
    {Builtin::ONE_HOT, convert_one_hot},
    {Builtin::RANGE, as_it_is<Range>},
    {Builtin::REVERSE_SEQUENCE, convert_reverse_sequence},
    {Builtin::SCATTER_ND, convert_scatter},
    {Builtin::SEGMENT_SUM, convert_sorted_segments},
    {Builtin::SPARSE_TO_DENSE, convert_sparse_to_dense},
    {Builtin::TOPK_V2, convert_top_k},
    {Builtin::UNIQUE, convert_unique},
    {Builtin::UNSORTED_SEGMENT_MAX, convert_segments<Scatter::Kind::Max>},
    {Builtin::UNSORTED_SEGMENT_MIN, convert_segments<Scatter::Kind::Min>},
    {Builtin::UNSORTED_SEGMENT_PROD, convert_segments<Scatter::Kind::Mul>},
    {Builtin::UNSORTED_SEGMENT_SUM, convert_segments<Scatter::Kind::Add>},
    {Builtin::WHERE,
     [](const Translation& source) { source.emit(Locate{}, {source.input(0).cast(DataType::Bool)}); }},
};

}  // namespace

std::span<const Converter> indexing_converters() { return indexing_table; }

}  // namespace gannet::tflite
