// Times the same networks through the C++ API and through NNAPI: an int8 LSTM step, and each quantized
// MobileNet-style model that is named on the command line.
#include <gannet/NeuralNetworks.h>
#include <gannet/gannet.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>

namespace {

using namespace gannet;
using Numbers = std::vector<std::uint32_t>;

void check(int code) {
  if (code != ANEURALNETWORKS_NO_ERROR) throw Error{"NNAPI returned " + std::to_string(code)};
}

/// Rebuilds a graph by calls to NNAPI, and compiles it.
class Replay {
 public:
  explicit Replay(const Graph& graph) : graph_(graph) {
    check(ANeuralNetworksModel_create(&model_));
    for (const Node& node : graph.nodes) std::visit([&](const auto& op) { add(op, node); }, node.op);
    Numbers inputs;
    Numbers outputs;
    for (const Port& port : graph.inputs) inputs.push_back(operand(port.value));
    for (const Port& port : graph.outputs) outputs.push_back(operand(port.value));
    check(ANeuralNetworksModel_identifyInputsAndOutputs(model_, inputs.size(), inputs.data(), outputs.size(),
                                                        outputs.data()));
    check(ANeuralNetworksModel_finish(model_));
    check(ANeuralNetworksCompilation_create(model_, &compilation_));
    check(ANeuralNetworksCompilation_finish(compilation_));
  }

  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  ~Replay() {
    ANeuralNetworksCompilation_free(compilation_);
    ANeuralNetworksModel_free(model_);
  }

  /// With a new execution each time, which is the slowest way to call it.
  void run(std::span<const TensorView> inputs, std::span<const std::span<std::byte>> outputs) const {
    ANeuralNetworksExecution* execution = nullptr;
    check(ANeuralNetworksExecution_create(compilation_, &execution));
    for (int i = 0; i < std::ssize(inputs); ++i)
      check(ANeuralNetworksExecution_setInput(execution, i, nullptr, inputs[i].bytes.data(),
                                              inputs[i].bytes.size()));
    for (int i = 0; i < std::ssize(outputs); ++i)
      check(ANeuralNetworksExecution_setOutput(execution, i, nullptr, outputs[i].data(), outputs[i].size()));
    check(ANeuralNetworksExecution_compute(execution));
    ANeuralNetworksExecution_free(execution);
  }

 private:
  std::uint32_t declare(OperandCode code, const TensorType& type = {.shape = {}}) {
    const Numbers sizes(type.shape.begin(), type.shape.end());
    const Quantization& scales = type.quantization;
    const ANeuralNetworksOperandType declared{code, static_cast<std::uint32_t>(sizes.size()), sizes.data(),
                                              scales.scales.size() == 1 ? scales.scale() : 0,
                                              scales.zero_point()};
    check(ANeuralNetworksModel_addOperand(model_, &declared));
    if (scales.is_per_channel()) {
      const ANeuralNetworksSymmPerChannelQuantParams channels{
          static_cast<std::uint32_t>(scales.axis), static_cast<std::uint32_t>(scales.scales.size()),
          scales.scales.data()};
      check(ANeuralNetworksModel_setOperandSymmPerChannelQuantParams(model_, count_, &channels));
    }
    return count_++;
  }

  std::uint32_t fill(std::uint32_t index, const void* data, std::size_t bytes) {
    check(ANeuralNetworksModel_setOperandValue(model_, static_cast<int>(index), data, bytes));
    return index;
  }

  std::uint32_t scalar(int value) { return fill(declare(ANEURALNETWORKS_INT32), &value, sizeof value); }

  std::uint32_t scalar(float value) { return fill(declare(ANEURALNETWORKS_FLOAT32), &value, sizeof value); }

  std::uint32_t scalar(const Activation& activation) {
    if (activation == Activation::relu6()) return scalar(ANEURALNETWORKS_FUSED_RELU6);
    return scalar(activation == Activation::relu() ? ANEURALNETWORKS_FUSED_RELU : ANEURALNETWORKS_FUSED_NONE);
  }

  std::uint32_t operand(Value value, OperandCode signed_bytes = ANEURALNETWORKS_TENSOR_QUANT8_ASYMM_SIGNED) {
    if (operands_.contains(value.id)) return operands_[value.id];
    const auto& [name, type, constant] = graph_[value];
    const std::map<DataType, OperandCode> codes{
        {DataType::Int8,
         type.quantization.is_per_channel() ? ANEURALNETWORKS_TENSOR_QUANT8_SYMM_PER_CHANNEL : signed_bytes},
        {DataType::UInt8, ANEURALNETWORKS_TENSOR_QUANT8_ASYMM},
        {DataType::Int16, ANEURALNETWORKS_TENSOR_QUANT16_SYMM},
        {DataType::Int32, ANEURALNETWORKS_TENSOR_INT32}};
    const std::uint32_t index = declare(codes.at(type.data_type), type);
    return operands_[value.id] = constant ? fill(index, constant->data(), type.bytes()) : index;
  }

  void emit(OperationCode code, const Numbers& inputs, const Numbers& outputs) {
    check(ANeuralNetworksModel_addOperation(model_, code, inputs.size(), inputs.data(), outputs.size(),
                                            outputs.data()));
  }

  void emit(OperationCode code, const Node& node, const Numbers& options = {}) {
    Numbers inputs;
    for (const Value input : node.inputs) inputs.push_back(operand(input));
    inputs.insert(inputs.end(), options.begin(), options.end());
    emit(code, inputs, {operand(node.outputs[0])});
  }

  /// The TFLite reader transposes a depthwise filter. NNAPI takes it as it was.
  void add(const Transpose& /*op*/, const Node& node) { depthwise_[node.outputs[0].id] = node.inputs[0]; }

  void add(const Conv& op, Node node) {
    const bool is_same = op.window.padding == Padding::Same;
    Numbers options{scalar(is_same ? ANEURALNETWORKS_PADDING_SAME : ANEURALNETWORKS_PADDING_VALID),
                    scalar(op.window.strides[1]), scalar(op.window.strides[0]), scalar(op.activation)};
    if (!depthwise_.contains(node.inputs[1].id)) return emit(ANEURALNETWORKS_CONV_2D, node, options);
    node.inputs[1] = depthwise_[node.inputs[1].id];
    options.insert(options.end() - 1, scalar(1));
    emit(ANEURALNETWORKS_DEPTHWISE_CONV_2D, node, options);
  }

  void add(const Convert& /*op*/, const Node& node) {
    const std::uint32_t real = declare(ANEURALNETWORKS_TENSOR_FLOAT32);
    emit(ANEURALNETWORKS_DEQUANTIZE, {operand(node.inputs[0])}, {real});
    emit(ANEURALNETWORKS_QUANTIZE, Numbers{real}, {operand(node.outputs[0])});
  }

  void add(const Lstm& op, const Node& node) {
    Numbers inputs;
    for (std::size_t i = 0; i < Lstm::input_count; ++i) {
      const bool is_matrix =
          (i >= Lstm::input_weights && i < Lstm::peepholes) || i == Lstm::projection_weights;
      OperandCode absent =
          is_matrix ? ANEURALNETWORKS_TENSOR_QUANT8_SYMM : ANEURALNETWORKS_TENSOR_QUANT16_SYMM;
      if (i == Lstm::projection_bias) absent = ANEURALNETWORKS_TENSOR_INT32;
      inputs.push_back(
          node.input(i)
              ? operand(node.input(i), is_matrix ? absent : ANEURALNETWORKS_TENSOR_QUANT8_ASYMM_SIGNED)
              : fill(declare(absent, {.shape = {}, .quantization = {1, 0}}), nullptr, 0));
    }
    inputs.insert(inputs.end(), {scalar(op.cell_clip), scalar(op.projection_clip)});
    for (const float scale : op.gate_scales) inputs.push_back(scalar(scale));
    inputs.insert(inputs.end(), {scalar(op.hidden.zero_point()), scalar(op.hidden.scale())});
    emit(ANEURALNETWORKS_QUANTIZED_LSTM, inputs,
         {operand(node.outputs[1]), operand(node.outputs[2]), operand(node.outputs[0])});
  }

  void add(const Binary& op, const Node& node) { emit(ANEURALNETWORKS_ADD, node, {scalar(op.activation)}); }

  void add(const Reduce& op, const Node& node) {
    emit(ANEURALNETWORKS_MEAN, node, {scalar(op.keep_rank ? 1 : 0)});
  }

  void add(const Reshape& /*op*/, const Node& node) { emit(ANEURALNETWORKS_RESHAPE, node); }

  void add(const Softmax& op, const Node& node) { emit(ANEURALNETWORKS_SOFTMAX, node, {scalar(op.beta)}); }

  template <class Other>
  void add(const Other& /*op*/, const Node& node) {
    throw Error{"the benchmark cannot rebuild " + to_string(node)};
  }

  const Graph& graph_;
  ANeuralNetworksModel* model_ = nullptr;
  ANeuralNetworksCompilation* compilation_ = nullptr;
  int count_ = 0;
  std::map<int, std::uint32_t> operands_;
  std::map<int, Value> depthwise_;
};

Tensor noise(const TensorType& type) {
  static std::minstd_rand
      random;  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): runs must compare.
  std::vector<std::byte> bytes(type.bytes());
  std::ranges::generate(bytes, [] { return static_cast<std::byte>(random() % 255 + 129); });
  return {type, bytes};
}

Network lstm_step(Index units) {
  Network network;
  const TensorType activations{DataType::Int8, {1, units}, {1.0F / 128, 0}};
  std::vector<Value> inputs(Lstm::input_count);
  inputs[Lstm::input] = network.input("x", activations);
  inputs[Lstm::output_state] = network.input("h", activations);
  inputs[Lstm::cell_state] = network.input("c", {DataType::Int16, {1, units}, {1.0F / 2048, 0}});
  for (std::size_t i = Lstm::input_weights; i < Lstm::peepholes; ++i)
    inputs[i] = network.constant(noise({DataType::Int8, {units, units}, {0.001F, 0}}));
  for (std::size_t gate = 0; gate < Lstm::gate_count; ++gate)
    inputs[Lstm::biases + gate] = network.constant(Tensor::zeros({DataType::Int32, {units}}));
  for (const Value result : network.add_node(Lstm{.hidden = activations.quantization}, inputs))
    network.output("result", result);
  return network;
}

void compare(const std::string& name, const Network& network) {
  Runner runner{Program{network}};
  const Replay replay{network.graph()};
  std::vector<Tensor> tensors;
  for (const PortInfo& port : runner.program().inputs()) tensors.push_back(noise(port.type));
  std::vector<TensorView> inputs;
  for (const Tensor& tensor : tensors) inputs.push_back(tensor.view());
  std::array<std::vector<std::vector<std::byte>>, 2> buffers;
  std::array<std::vector<std::span<std::byte>>, 2> outputs;
  std::array<std::vector<double>, 2> times;
  for (int side = 0; side < 2; ++side) {
    for (const PortInfo& port : runner.program().outputs()) buffers[side].emplace_back(port.type.bytes());
    outputs[side].assign(buffers[side].begin(), buffers[side].end());
  }
  using Clock = std::chrono::steady_clock;
  constexpr int calls_per_turn = 10;
  const auto end = Clock::now() + std::chrono::seconds{3};
  for (int call = 0; call < 2 * calls_per_turn || Clock::now() < end; ++call) {
    const int side = call / calls_per_turn % 2;
    const auto start = Clock::now();
    side == 0 ? void(runner.run(inputs, outputs[0])) : replay.run(inputs, outputs[1]);
    times[side].push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }
  if (buffers[0] != buffers[1]) throw Error{name + ": the two interfaces give different results"};
  for (std::vector<double>& side : times) std::ranges::sort(side);
  std::printf("%s: C++ %.2f us, NNAPI %.2f us\n", name.c_str(), times[0][times[0].size() / 2],
              times[1][times[1].size() / 2]);
}

}  // namespace

int main(int count, char** arguments) try {
  for (const Index units : {64, 256})
    compare("int8 LSTM step, " + std::to_string(units) + " units", lstm_step(units));
  for (const char* path : std::span{arguments + 1, arguments + count}) compare(path, read_model(path));
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
