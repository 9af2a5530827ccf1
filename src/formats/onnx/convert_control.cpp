// An ONNX subgraph sees the names of the graphs around it. In Gannet, those values are passed in.
#include "formats/onnx/converters.h"
#include "formats/onnx/loops.h"

namespace gannet::onnx {
namespace {

/// The outer values that some subgraphs read.
class Captures {
 public:
  Captures(const Translation& source, std::initializer_list<const GraphMessage*> graphs)
      : outer_(source.scope()) {
    for (const GraphMessage* graph : graphs) names_.merge(outer_.captures(*graph));
  }

  /// `values`, and then the captured ones.
  std::vector<Value> after(std::vector<Value> values) const {
    for (const Text name : names_) values.push_back(outer_.value(name));
    return values;
  }

  /// Translates `graph` for these inputs. `passed` ends with the captured values.
  std::vector<Value> translate(const GraphMessage& graph, Builder& builder, const std::vector<Value>& inputs,
                               const std::vector<Term>& passed) const {
    require(inputs.size() == graph.inputs.size(), "its subgraph takes {} inputs, but gets {}",
            graph.inputs.size(), inputs.size());
    Scope inner{outer_, graph, builder};
    for (auto value = passed.end() - std::ssize(names_); const Text name : names_) inner.bind(name, *value++);
    for (std::size_t i = 0; i < inputs.size(); ++i) inner.bind(graph.inputs[i].name, inputs[i]);
    return inner.translate();
  }

 private:
  Scope& outer_;
  std::set<Text> names_;
};

void convert_if(const Translation& source) {
  const GraphMessage& yes = source.graph("then_branch");
  const GraphMessage& no = source.graph("else_branch");
  if (const std::optional<double> condition = source.known_number(0, 0))
    return source.bind_outputs(
        Scope{source.scope(), *condition != 0 ? yes : no, source.builder()}.translate());
  const Captures captures{source, {&yes, &no}};
  const auto branch = [&](const GraphMessage& graph) {
    Builder builder{source.builder().evaluate};
    std::vector<Term> passed;
    for (const Value value : captures.after({}))
      passed.push_back(builder.input("captured", source.builder().term(value).type()));
    for (const Value output : captures.translate(graph, builder, {}, passed))
      builder.network.output("result", output);
    return builder.network.as_subgraph();
  };
  const std::vector<Term> results =
      source.builder().steps(If{branch(yes), branch(no)}, captures.after({source.input(0)}));
  source.bind_outputs({results.begin(), results.end()});
}

/// The first `changed` outputs are new values for the loop's, and the rest are to be stacked.
Turn turn_of(Value goes_on, std::span<const Value> outputs, std::size_t changed) {
  require(outputs.size() >= changed, "its body has too few outputs");
  return {goes_on,
          {outputs.data(), outputs.data() + changed},
          {outputs.data() + changed, outputs.data() + outputs.size()}};
}

void convert_loop(const Translation& source) {
  const GraphMessage& graph = source.graph("body");
  const Captures captures{source, {&graph}};
  const std::vector<Value> carried = source.inputs(2);
  const std::vector<Term> results = add_loop(
      source.builder(), source.input(0), source.input(1), captures.after(carried),
      [&](Builder& builder, Term number, const std::vector<Term>& values) {
        std::vector<Value> inputs{number, builder.scalar(1, DataType::Bool)};
        inputs.insert(inputs.end(), values.begin(), values.begin() + std::ssize(carried));
        const std::vector<Value> outputs = captures.translate(graph, builder, inputs, values);
        require(!outputs.empty(), "its body has no outputs");
        return turn_of(source.input(1) ? outputs[0] : Value{}, std::span{outputs}.subspan(1), carried.size());
      });
  source.bind_outputs({results.begin(), results.end()});
}

void convert_scan(const Translation& source) {
  require(source.opset() >= 9, "the form of opset 8, with a batch axis, is not supported");
  const GraphMessage& graph = source.graph("body");
  const Captures captures{source, {&graph}};
  const auto entry = [&](Text name, std::size_t index) {
    return index < source.integers(name).size() ? source.integers(name)[index] : 0;
  };
  const auto in_order = [&](Term sequence, Text name, std::size_t index) {
    return entry(name, index) != 0 ? sequence.then(Reverse{}, {source.builder().list({0})}) : sequence;
  };
  std::vector<Value> arguments = source.inputs();
  const int scanned = source.integer("num_scan_inputs");
  require(scanned > 0 && scanned <= std::ssize(arguments), "it cannot scan {} of {} inputs", scanned,
          arguments.size());
  const std::size_t states = arguments.size() - scanned;
  for (std::size_t i = states; i < arguments.size(); ++i)
    arguments[i] = in_order(source.input(i).move_axis(entry("scan_input_axes", i - states), 0),
                            "scan_input_directions", i - states);
  const Term steps = source.builder().term(arguments.back()).size(0);
  const std::vector<Term> results =
      add_loop(source.builder(), steps, source.builder().term({}), captures.after(arguments),
               [&](Builder& builder, Term number, const std::vector<Term>& values) {
                 std::vector<Value> inputs;
                 for (std::size_t i = 0; i < arguments.size(); ++i)
                   inputs.push_back(i < states ? values[i] : values[i].gather(number));
                 return turn_of({}, captures.translate(graph, builder, inputs, values), states);
               });
  source.ignore({"scan_output_directions", "scan_output_axes"});
  for (std::size_t i = 0; i < results.size(); ++i) {
    source.bind(i < states ? results[i]
                           : in_order(results[i], "scan_output_directions", i - states)
                                 .move_axis(0, entry("scan_output_axes", i - states)),
                i);
  }
}

constexpr Converter control_table[] = {{"If", convert_if}, {"Loop", convert_loop}, {"Scan", convert_scan}};

}  // namespace

std::span<const Converter> control_converters() { return control_table; }

}  // namespace gannet::onnx
