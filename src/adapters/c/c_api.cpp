#include "gannet/c_api.h"

#include <algorithm>
#include <sstream>

#include "core/require.h"
#include "gannet/gannet.h"

using namespace gannet;

struct GannetProgram {
  Program program;
};

struct GannetRunner {
  Runner runner;
  std::vector<TensorView> inputs{};
};

namespace {

static_assert(GANNET_MAX_RANK == Shape::max_rank && GANNET_FLOAT64 == static_cast<int>(DataType::Float64));

/// A fixed size, so that reporting a failed allocation needs none.
thread_local std::array<char, 4096> last_error{};

/// `work()`, or else null or false.
template <class Work>
auto guarded(const Work& work) noexcept -> decltype(work()) try {
  return work();
} catch (const std::exception& error) {
  last_error[std::string_view{error.what()}.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return {};
}

template <class T>
T* given(T* pointer, const char* name) {
  require(pointer != nullptr, "`{}` is null", name);
  return pointer;
}

CompileOptions options_for(const char* backends) {
  if (backends == nullptr) return {};
  CompileOptions options{.backends = {}};
  std::istringstream list{backends};
  for (std::string name; std::getline(list, name, ',');) options.backends.push_back(name);
  return options;
}

GannetTensor to_c(DataType type, const Shape& shape, const void* data, std::size_t bytes) {
  GannetTensor tensor{static_cast<std::int32_t>(type), shape.has_rank() ? shape.rank() : -1, {}, data, bytes};
  std::ranges::copy(shape, tensor.shape);
  return tensor;
}

TensorView from_c(const GannetTensor& tensor) {
  require(tensor.type >= 0 && tensor.type <= GANNET_FLOAT64, "{} is not an element type", tensor.type);
  require(tensor.rank >= 0 && tensor.rank <= GANNET_MAX_RANK, "a tensor cannot have rank {}", tensor.rank);
  require(tensor.data != nullptr || tensor.bytes == 0, "an input has no data");
  return {static_cast<DataType>(tensor.type),
          Shape{std::span{tensor.shape, tensor.shape + tensor.rank}},
          {static_cast<const std::byte*>(tensor.data), tensor.bytes}};
}

bool describe(const std::vector<PortInfo>& ports, std::size_t index, GannetPort* port) {
  require(index < ports.size(), "the index is {}, but there are {}", index, ports.size());
  const TensorType& type = ports[index].type;
  const Quantization& quantization = type.quantization;
  *given(port, "port") = {ports[index].name.c_str(),
                          to_c(type.data_type, type.shape, nullptr, type.shape.is_known() ? type.bytes() : 0),
                          quantization.scales.size(),
                          quantization.scales.data(),
                          quantization.zero_points.data(),
                          quantization.axis};
  return true;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a literal.
const char* gannet_version() { return version().data(); }

const char* gannet_last_error() { return last_error.data(); }

GannetProgram* gannet_program_from_file(const char* path, const char* backends) {
  return guarded(
      [&] { return new GannetProgram{compile_model(given(path, "path"), options_for(backends))}; });
}

GannetProgram* gannet_program_from_bytes(const void* model, size_t bytes, const char* backends) {
  return guarded([&] {
    return new GannetProgram{Program{
        read_model({static_cast<const std::byte*>(given(model, "model")), bytes}), options_for(backends)}};
  });
}

void gannet_program_free(GannetProgram* program) { delete program; }

size_t gannet_input_count(const GannetProgram* program) {
  return guarded([&] { return given(program, "program")->program.inputs().size(); });
}

size_t gannet_output_count(const GannetProgram* program) {
  return guarded([&] { return given(program, "program")->program.outputs().size(); });
}

bool gannet_input(const GannetProgram* program, size_t index, GannetPort* port) {
  return guarded([&] { return describe(given(program, "program")->program.inputs(), index, port); });
}

bool gannet_output(const GannetProgram* program, size_t index, GannetPort* port) {
  return guarded([&] { return describe(given(program, "program")->program.outputs(), index, port); });
}

GannetRunner* gannet_runner_new(const GannetProgram* program, int threads) {
  return guarded([&] { return new GannetRunner{Runner{given(program, "program")->program, threads}}; });
}

void gannet_runner_free(GannetRunner* runner) { delete runner; }

bool gannet_run(GannetRunner* runner, const GannetTensor* inputs, size_t input_count, GannetTensor* outputs,
                size_t output_count) {
  return guarded([&] {
    const std::size_t count = given(runner, "runner")->runner.program().outputs().size();
    require(output_count == count, "the model has {} outputs, but got room for {}", count, output_count);
    given(outputs, "outputs");
    runner->inputs.clear();
    for (std::size_t i = 0; i < input_count; ++i)
      runner->inputs.push_back(from_c(given(inputs, "inputs")[i]));
    std::ranges::transform(runner->runner.run(runner->inputs), outputs, [](const TensorView& view) {
      return to_c(view.data_type, view.shape, view.bytes.data(), view.bytes.size());
    });
    return true;
  });
}

bool gannet_reset(GannetRunner* runner) {
  return guarded([&] {
    given(runner, "runner")->runner.reset();
    return true;
  });
}
