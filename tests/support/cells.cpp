#include "support/cells.h"

#include <cmath>

namespace gannet::test {

Value random_matrix(Draw& draw, Network& network, DataType kind, Index rows, Index columns) {
  const float spread = 0.5F / std::sqrt(static_cast<float>(columns));
  if (kind == DataType::UInt8) return network.constant(draw.tensor({kind, {rows, columns}, {0.004F, 100}}));
  if (kind == DataType::Int8)
    return network.constant(draw.tensor({kind, {rows, columns}, {spread * draw.scale(0.005F, 0.02F), 0}}));
  const Value size = network.constant(Tensor::of<float>({}, {spread}));
  return network.add(Binary{Binary::Kind::Mul},
                     {network.constant(draw.tensor({kind, {rows, columns}})), size});
}

RandomLstm::RandomLstm(Draw& draw, Network& network, Value input, DataType kind, Index batch)
    : inputs(Lstm::input_count) {
  const TensorType source = network.type(input);
  const bool is_integer = source.is_quantized();
  const auto option = [&] { return kind != DataType::UInt8 && draw.one_in(3); };
  const bool coupled = option();
  const bool peepholes = option();
  const bool norms = option();
  const bool projection = option();
  const Index cells = draw.integer(4, 70);
  const Index units = projection ? draw.integer(1, 40) : cells;
  const auto vector = [&](DataType integer_type, Index size) {
    if (!is_integer) return network.constant(draw.tensor({DataType::Float32, {size}}));
    return network.constant(draw.tensor({integer_type, {size}, {draw.scale(1e-5F, 1e-4F), 0}}));
  };
  inputs[Lstm::input] = input;
  for (std::size_t gate = coupled ? 1 : 0; gate < Lstm::gate_count; ++gate) {
    inputs[Lstm::input_weights + gate] = random_matrix(draw, network, kind, cells, source.shape.back());
    inputs[Lstm::recurrent_weights + gate] = random_matrix(draw, network, kind, cells, units);
    inputs[Lstm::biases + gate] = vector(DataType::Int32, cells);
    if (peepholes && gate != Lstm::cell_gate) inputs[Lstm::peephole(gate)] = vector(DataType::Int16, cells);
    if (norms) inputs[Lstm::norm_weights + gate] = vector(DataType::Int16, cells);
    op.gate_scales[gate] = draw.scale(1e-5F, 1e-3F);
  }
  if (projection) {
    inputs[Lstm::projection_weights] = random_matrix(draw, network, kind, units, cells);
    inputs[Lstm::projection_bias] = vector(DataType::Int32, units);
    op.hidden = {draw.scale(0.005F, 0.01F), draw.integer(-20, 20)};
  }
  TensorType output{DataType::Float32, {batch, units}};
  TensorType cell{DataType::Float32, {batch, cells}};
  if (is_integer) {
    const bool is_basic = kind == DataType::UInt8;
    output = {
        kind, output.shape,
        is_basic ? source.quantization : Quantization{draw.scale(0.005F, 0.01F), draw.integer(-20, 20)}};
    cell = {DataType::Int16, cell.shape, {std::ldexp(1.0F, is_basic ? -11 : draw.integer(-15, -9)), 0}};
  }
  inputs[Lstm::output_state] = network.input("output", output);
  inputs[Lstm::cell_state] = network.input("cell", cell);
  op.traversal = {draw.one_in(2), draw.one_in(2)};
  op.cell_clip = option() ? 0.8F : 0;
  op.projection_clip = option() ? 0.5F : 0;
  op.peepholes_wrap_at_units = draw.one_in(2);
  op.asymmetric_inputs = draw.one_in(2);
}

}  // namespace gannet::test
