// Branches, loops and resource variables. Every variable is passed into and out of each subgraph as one more
// value, which is how reads and writes keep their order.
#include "formats/tflite/converters.h"
#include "graph/compose.h"

namespace gannet::tflite {
namespace {

const std::string& handle_of(const Scope& scope, Index tensor) {
  const auto found = scope.handles.find(tensor);
  require(found != scope.handles.end(), "tensor {} is not the handle of a variable", tensor);
  return found->second;
}

/// For each tensor: the variable that it is a handle of, or nothing.
std::vector<std::string> handles_among(const Scope& scope, const std::vector<Index>& tensors) {
  std::vector<std::string> names;
  for (const Index tensor : tensors)
    names.push_back(scope.handles.contains(tensor) ? scope.handles.at(tensor) : "");
  return names;
}

/// A call of subgraphs by an If or While, whose arguments are its input tensors from `first` on.
class SubgraphCall {
 public:
  SubgraphCall(const Translation& source, std::size_t first) : source_(source), outer_(source.scope()) {
    require(source.input_tensors().size() >= first, "it has no condition");
    arguments_.assign(source.input_tensors().data() + first,
                      source.input_tensors().data() + source.input_tensors().size());
    for (const Index tensor : arguments_) {
      if (!outer_.handles.contains(tensor)) values.push_back(outer_.value(tensor));
    }
    for (const auto& [name, value] : outer_.variables) values.push_back(value);
    for (const Value value : values) types.push_back(source.network().type(value));
  }

  /// Translates a subgraph for inputs of `types`.
  Network translate(Index subgraph, bool returns_variables) try {
    Network network;
    Scope inner{outer_.model(), subgraph, network, &outer_};
    const std::vector<Index> inputs = inner.inputs();
    require(inputs.size() == arguments_.size(), "it takes {} inputs, but gets {}", inputs.size(),
            arguments_.size());
    auto type = types.begin();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (outer_.handles.contains(arguments_[i])) {
        inner.handles[inputs[i]] = outer_.handles.at(arguments_[i]);
      } else {
        inner.bind(inputs[i], network.input(name_of(inner.tensor(inputs[i])), *type++));
      }
    }
    for (const auto& [name, value] : outer_.variables) inner.variables[name] = network.input(name, *type++);
    inner.translate_operators();
    if (!returns_variables) {
      for (const Index tensor : inner.outputs()) network.output("condition", inner.value(tensor));
      return network;
    }
    returned_handles_ = handles_among(inner, inner.outputs());
    for (const Index tensor : inner.outputs()) {
      if (!inner.handles.contains(tensor)) network.output(name_of(inner.tensor(tensor)), inner.value(tensor));
    }
    for (const auto& [name, value] : outer_.variables) {
      network.output(name, inner.variables.at(name));
    }
    return network;
  } catch (const Error& cause) {
    throw cause.within(fmt::format("subgraph {}", subgraph));
  }

  /// Adds the node, whose results are the outputs of the branch or body that was translated last.
  void emit(Op op, const std::vector<Value>& inputs) const {
    require(returned_handles_.size() == source_.output_count(), "it has {} outputs, but its subgraph has {}",
            source_.output_count(), returned_handles_.size());
    const std::vector<Value> results = source_.network().add_node(std::move(op), inputs, {}, source_.name());
    auto result = results.begin();
    for (std::size_t i = 0; i < returned_handles_.size(); ++i) {
      if (returned_handles_[i].empty()) {
        source_.bind_output(i, *result++);
      } else {
        outer_.handles[source_.output_tensors()[i]] = returned_handles_[i];
      }
    }
    for (auto& [name, value] : outer_.variables) value = *result++;
  }

  std::vector<std::string> passed_handles() const { return handles_among(outer_, arguments_); }

  /// Those of the branch or body that was translated last.
  std::vector<std::string> returned_handles() const { return returned_handles_; }

  /// The arguments that exist at run time, and the types that the subgraphs take them as.
  std::vector<Value> values;
  std::vector<TensorType> types;

 private:
  const Translation& source_;
  Scope& outer_;
  std::vector<Index> arguments_;
  std::vector<std::string> returned_handles_;
};

void convert_if(const Translation& source) {
  const auto& options = source.options<file::IfOptions>();
  SubgraphCall call{source, 1};
  const Subgraph first = call.translate(options.then_subgraph(), true).as_subgraph();
  const std::vector<std::string> handles = call.returned_handles();
  const If op{first, call.translate(options.else_subgraph(), true).as_subgraph()};
  require(handles.size() == call.returned_handles().size(), "its branches have {} and {} outputs",
          handles.size(), call.returned_handles().size());
  require(handles == call.returned_handles(),
          "branches that return handles of different variables are not supported");
  std::vector<Value> inputs{source.input(0)};
  inputs.insert(inputs.end(), call.values.begin(), call.values.end());
  call.emit(op, inputs);
}

void convert_while(const Translation& source) {
  const auto& options = source.options<file::WhileOptions>();
  SubgraphCall call{source, 0};
  const Subgraph body =
      settle_loop_body(call.types, [&] { return call.translate(options.body_subgraph(), true); });
  require(call.returned_handles() == call.passed_handles(),
          "a body that returns handles of other variables than it gets is not supported");
  call.emit(While{call.translate(options.condition_subgraph(), false).as_subgraph(), body}, call.values);
}

/// Its assignments give state variables their initial values.
void convert_call_once(const Translation& source) {
  Scope& main = source.scope();
  require(main.is_main(), "it is supported in the main subgraph only");
  Network setup;
  Scope once{main.model(), source.options<file::CallOnceOptions>().subgraph(), setup, &main};
  once.translate_operators();
  // A variable has no fixed shape in TFLite. The converter leaves sizes open in a model where one changes.
  const bool may_change_size = main.has_open_sizes();
  for (const auto& [name, value] : once.variables) {
    const std::optional<Tensor>& initial = setup.graph()[value].constant;
    if (!initial) fail("the initial value of variable '{}' is not a constant", name);
    const Shape& shape = initial->type().shape;
    main.variables[name] = main.states[name] = source.network().state(
        name, *initial, may_change_size ? Shape{std::vector<Index>(shape.rank(), unknown)} : shape);
  }
}

void convert_handle(const Translation& source) {
  require(source.output_count() == 1, "it needs one output");
  const auto& options = source.options<file::HandleOptions>();
  const std::string container = flatbuffers::GetString(options.container());
  const std::string name = flatbuffers::GetString(options.name());
  source.scope().handles[source.output_tensors()[0]] =
      container.empty() && !name.empty() ? name : container + "/" + name;
}

void convert_read(const Translation& source) {
  require(!source.input_tensors().empty(), "it has no input");
  const Variables& variables = source.scope().variables;
  const std::string& name = handle_of(source.scope(), source.input_tensors()[0]);
  require(variables.contains(name), "variable '{}' is read before it is given a value", name);
  source.bind_output(0, variables.at(name));
}

void convert_assign(const Translation& source) {
  require(static_cast<bool>(source.input(1)), "it has no value to assign");
  source.scope().variables[handle_of(source.scope(), source.input_tensors()[0])] = source.input(1);
}

constexpr Converter control_table[] = {
    {Builtin::ASSIGN_VARIABLE, convert_assign},
    {Builtin::CALL_ONCE, convert_call_once},
    {Builtin::IF, convert_if},
    {Builtin::READ_VARIABLE, convert_read},
    {Builtin::VAR_HANDLE, convert_handle},
    {Builtin::WHILE, convert_while},
};

}  // namespace

std::span<const Converter> control_converters() { return control_table; }

}  // namespace gannet::tflite
