// Windows and Fourier transforms. A transform is a product with a table of phases, in float64.
#include <numbers>

#include "formats/onnx/converters.h"

namespace gannet::onnx {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

/// a - b cos(x) + c cos(2x), over one period.
void emit_window(const Translation& source, double a, double b, double c) {
  const Term size = source.input(0).cast(DataType::Float64);
  const Term angles =
      source.builder().count_to(size) * full_turn / (source.flag("periodic", true) ? size : size - 1);
  const Term window = (angles * 2).map(Unary::Kind::Cos) * c - angles.map(Unary::Kind::Cos) * b + a;
  source.bind(window.cast(data_type_of(source.integer("output_datatype", 1))));
}

void convert_hamming_window(const Translation& source) {
  const bool has_options = source.opset() >= 29;
  emit_window(source, source.number("alpha", has_options ? 0.54F : 25.0F / 46),
              source.number("beta", has_options ? 0.46F : 21.0F / 46), 0);
}

/// Transforms [..., samples, 1 or 2] to [..., bins, 2], as if it were cut or padded to `length`.
Term transform(Term signal, Term length, bool is_onesided, bool is_inverse) {
  const Composer& composer = signal.composer();
  const Index parts = signal.type().shape[signal.axis(-1)];
  require(parts == 1 || parts == 2, "the last axis must be known to have size 1 or 2");
  const Term samples = signal.cast(DataType::Float64).slice(-2, composer.list({0}), length);
  const Term bins = composer.count_to(is_onesided ? length / 2 + 1 : length);
  const Term turns =
      (bins.expand({1}) * composer.count_to(samples.size(-2))).with(Binary::Kind::FloorMod, length);
  const Term angles =
      turns.cast(DataType::Float64) * (is_inverse ? full_turn : -full_turn) / length.cast(DataType::Float64);
  const Term cosines = angles.map(Unary::Kind::Cos).then(MatMul{}, {samples});
  const Term sines = angles.map(Unary::Kind::Sin).then(MatMul{}, {samples});
  const Term result =
      parts == 1
          ? composer.concat({cosines, sines}, -1)
          : cosines + composer.concat({sines.slice(-1, 1).map(Unary::Kind::Neg), sines.slice(-1, 0, 1)}, -1);
  return is_inverse ? result / length.cast(DataType::Float64) : result;
}

Term length_of(Term given) { return given.cast(DataType::Int64).reshape({1}); }

void convert_fourier(const Translation& source) {
  const Term x = source.input(0);
  const bool is_onesided = source.flag("onesided");
  const bool is_inverse = source.flag("inverse");
  require(!(is_onesided && is_inverse), "a one-sided inverse is not supported");
  const std::optional<double> axis =
      source.known_number(2, source.opset() < 20 ? source.integer("axis", 1) : -2);
  if (!axis) fail("an axis that is known only at run time is not supported");
  const int along = x.axis(std::llround(*axis));
  const Term length = source.input(1) ? length_of(source.input(1)) : x.size(along);
  source.bind_like_input(
      transform(x.move_axis(along, -2), length, is_onesided, is_inverse).move_axis(-2, along));
}

void convert_short_time_fourier(const Translation& source) {
  const Builder& builder = source.builder();
  const Term signal = source.input(0).with_rank(3);
  const Term window = source.input(2);
  const Term length = source.input(3) ? length_of(source.input(3)) : window.size(0);
  const Term starts = builder.step(
      Range{}, {builder.number(0), signal.size(1) - length + 1, source.input(1).cast(DataType::Int64)});
  const Term frames = signal.gather(starts.expand({1}) + builder.count_to(length), 1);
  source.bind_like_input(
      transform(window ? frames * window.expand({1}) : frames, length, source.flag("onesided", true), false));
}

constexpr Converter signal_table[] = {
    {"BlackmanWindow", [](const Translation& source) { emit_window(source, 0.42, 0.5, 0.08); }},
    {"DFT", convert_fourier},
    {"HammingWindow", convert_hamming_window},
    {"HannWindow", [](const Translation& source) { emit_window(source, 0.5, 0.5, 0); }},
    {"STFT", convert_short_time_fourier},
};

}  // namespace

std::span<const Converter> signal_converters() { return signal_table; }

}  // namespace gannet::onnx
