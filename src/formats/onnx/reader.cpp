#include "formats/onnx/reader.h"

#include "core/limits.h"
#include "core/require.h"
#include "formats/onnx/scope.h"

namespace gannet::onnx {

Network read(const SharedBytes& file, const std::optional<std::filesystem::path>& folder,
             const Evaluator& evaluate) {
  constexpr Index latest_opset = 29;
  const ModelMessage model{{reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size()}};
  const Index opset = model.opsets.contains("") ? model.opsets.at("") : 0;
  require(opset <= latest_opset, "the model has opset {}, and this Gannet reads up to {}", opset,
          latest_opset);
  require_supported(model);
  Reading reading{model, {file, folder}, most_translated_operators};
  Builder builder{evaluate};
  Scope main{reading, builder};
  for (const Declaration& input : model.graph.inputs) {
    // Older files list their weights among the inputs.
    if (model.graph.initializers.contains(input.name)) continue;
    try {
      require(input.is_tensor, "sequences, maps and optional values are not supported");
      main.bind(input.name,
                builder.input(std::string{input.name}, {data_type_of(input.element_type), input.shape}));
    } catch (const Error& cause) {
      throw cause.within(fmt::format("input '{}'", input.name));
    }
  }
  const std::vector<Value> outputs = main.translate();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Declaration& output = model.graph.outputs[i];
    const DataType type = builder.term(outputs[i]).data_type();
    require(output.element_type == 0 || data_type_of(output.element_type) == type,
            "output '{}' is {}, but is declared otherwise", output.name, type);
    builder.network.output(std::string{output.name}, outputs[i]);
  }
  return std::move(builder.network);
}

}  // namespace gannet::onnx
