#include <cstring>

#include "backends/common/recurrence.h"
#include "backends/opencl/steps.h"

namespace gannet::opencl {
namespace {

DeviceWeights gate_weights(const Operands& in, std::size_t first_matrix, bool with_biases) {
  std::vector<std::pair<std::size_t, std::size_t>> parts;
  for (std::size_t gate = LstmForm{in}.first_gate; gate < Lstm::gate_count; ++gate)
    parts.emplace_back(first_matrix + gate,
                       with_biases ? Lstm::biases + gate : std::size_t{Lstm::input_count});
  return {in, parts};
}

/// For each gate, with zeros where it has none.
cl::Buffer upload_peepholes(const Operands& in, const LstmForm& form) {
  const std::size_t bytes = form.cells * (in[0].is_quantized() ? sizeof(std::int16_t) : sizeof(float));
  std::vector<std::byte> all(Lstm::gate_count * bytes);
  for (std::size_t gate = form.first_gate; gate < Lstm::gate_count; ++gate) {
    if (in.has(Lstm::peephole(gate)))
      std::memcpy(&all[(gate - form.first_gate) * bytes], in.data(Lstm::peephole(gate)), bytes);
  }
  return Device::get().upload(all);
}

/// Tables in place of a second copy of the fixed-point functions.
cl::Buffer curves_for(int cell_integer_bits) {
  static std::mutex mutex;
  // Never destroyed, like the device.
  static auto& known = *new std::map<int, cl::Buffer>;
  const std::scoped_lock lock{mutex};
  if (known.contains(cell_integer_bits)) return known[cell_integer_bits];
  std::vector<std::int16_t> curves;
  const auto add = [&](std::int16_t (*curve)(std::int16_t, int), int integer_bits) {
    for (int bits = 0; bits < 1 << 16; ++bits)
      curves.push_back(curve(static_cast<std::int16_t>(bits), integer_bits));
  };
  add(fixed_logistic, LstmArithmetic::gate_integer_bits);
  add(fixed_tanh, LstmArithmetic::gate_integer_bits);
  add(fixed_tanh, cell_integer_bits);
  return known[cell_integer_bits] = Device::get().upload(curves);
}

LstmJob cell_job(const Lstm& op, const Operands& in, const LstmForm& form) {
  LstmJob job{};
  job.cells = wrap(form.cells);
  job.units = wrap(form.units);
  job.first_gate = static_cast<int>(form.first_gate);
  job.has_peepholes = form.has_peepholes ? 1 : 0;
  job.has_projection = form.has_projection ? 1 : 0;
  if (!in[0].is_quantized()) {
    job.output = coding_of(in[0], clip_range(op.projection_clip));
    job.cell = coding_of(in[0], clip_range(op.cell_clip));
    return job;
  }
  const LstmArithmetic arithmetic{op, in};
  const auto coding = [](std::int32_t zero_point, Bounds bounds) {
    return Coding{0x80, zero_point + 0x80, bounds.min + 0x80, bounds.max + 0x80, 0, 0};
  };
  job.cell_integer_bits = arithmetic.cell_integer_bits;
  job.output = coding(in[Lstm::output_state].quantization.zero_point(), arithmetic.projection.bounds);
  job.hidden = coding(arithmetic.hidden.zero_point, arithmetic.hidden.bounds);
  job.cell.min = -arithmetic.cell_limit - (arithmetic.clips_cell ? 0 : 1);
  job.cell.max = arithmetic.cell_limit;
  std::ranges::transform(arithmetic.gates, job.gates, [](const LstmArithmetic::Gate& gate) {
    return GateScalings{scaling_of(gate.input), scaling_of(gate.recurrent), scaling_of(gate.peephole)};
  });
  job.hidden_scaling = scaling_of(arithmetic.hidden.multiplier);
  job.projection_scaling = scaling_of(arithmetic.projection.multiplier);
  return job;
}

/// Fills result `result` from a state input, which may be absent or shared by the batch.
void record_start(const Site& site, std::size_t input, std::size_t result) {
  const Index batch = site.out[result].shape[0];
  const Index bytes = static_cast<Index>(site.out[result].bytes()) / batch;
  const bool is_given = site.in.has(input);
  const StridedCopy::Side from{{is_given && site.in[input].shape[0] != 1 ? bytes : 0, is_given ? 1 : 0}};
  site.recording.add(copy_launch(DataType::UInt8, course_of({batch, bytes}, from, {{bytes, 1}}),
                                 is_given ? site.inputs[input] : Device::get().upload(std::array{0}),
                                 site.outputs[result]));
}

}  // namespace

Refusal refusal_of(const Lstm& op, const Operands& in, const TensorType& /*result*/) {
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (!in.has(i)) continue;
    if (!in[i].shape.has_rank()) return "the rank of an input is known only at run time";
    if (i != Lstm::input && i != Lstm::output_state && i != Lstm::cell_state && in.data(i) == nullptr)
      return "the weights are not constant";
    if (in[i].is_quantized() && !in[0].is_quantized()) return "it has no hybrid arithmetic";
  }
  const LstmForm form{in};
  if (in[0].data_type == DataType::UInt8 || form.has_norms || op.squash != Squash::Tanh ||
      (op.peepholes_wrap_at_units && form.has_peepholes && form.units != form.cells)) {
    return "it has no kernel for this form of LSTM";
  }
  return {};
}

Step prepare(const Lstm& op, const Operands& in, const TensorType& /*result*/) {
  const LstmForm form{in};
  const LstmJob cell = cell_job(op, in, form);
  const auto projection =
      form.has_projection
          ? std::optional{DeviceWeights{in, {{Lstm::projection_weights, Lstm::projection_bias}}}}
          : std::nullopt;
  return
      [=, input = gate_weights(in, Lstm::input_weights, true),
       recurrent = gate_weights(in, Lstm::recurrent_weights, false), peepholes = upload_peepholes(in, form),
       curves = in[0].is_quantized() ? curves_for(cell.cell_integer_bits) : cl::Buffer{}](const Site& site) {
        const Sequence sequence{op.traversal, site.in[0].shape};
        const Index rows = sequence.steps * sequence.batch;
        LstmJob job = cell;
        job.first_row = wrap(sequence.row(0, 0));
        job.turn_step = wrap(sequence.row(1, 0) - job.first_row);
        job.entry_step = wrap(sequence.row(0, 1) - job.first_row);
        job.batch = wrap(sequence.batch);
        const cl::Buffer sums = Device::get().allocate(Shape{rows, input.outputs}.count() * sizeof(float));
        const cl::Buffer hidden = Device::get().allocate(sequence.batch * form.cells * sizeof(float));
        record_start(site, Lstm::output_state, 1);
        record_start(site, Lstm::cell_state, 2);
        if (rows == 0) return;
        site.recording.add(
            input.product(matrix_job(rows, form.features, input.outputs, site.in[0]), site.inputs[0], sums));
        std::vector<Launch> turn{{"lstm", site.is_real(), "lstm_cells", sequence.batch * form.cells, 0, job,
                                  sums, recurrent.weights, peepholes, curves, site.outputs[1],
                                  site.outputs[2], hidden, site.outputs[0]}};
        if (projection) {
          turn.emplace_back("lstm", site.is_real(), "lstm_projection", sequence.batch * form.units, 0, job,
                            hidden, projection->weights, projection->biases, site.outputs[0]);
        }
        site.recording.repeat(sequence.steps, std::move(turn));
        const StridedCopy::Side last{{job.entry_step * form.units, 1},
                                     sequence.row(sequence.steps - 1, 0) * form.units};
        site.recording.add(copy_launch(site.out[1].data_type,
                                       course_of(site.out[1].shape, last, {{form.units, 1}}), site.outputs[0],
                                       site.outputs[1]));
      };
}

}  // namespace gannet::opencl
