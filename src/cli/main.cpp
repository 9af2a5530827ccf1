#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/printing.h"

namespace gannet::cli {
namespace {

constexpr int failure_code = 1;
constexpr int usage_code = 2;

CLI::App* add_command(CLI::App& app, Arguments& arguments, const std::string& name,
                      const std::string& summary) {
  CLI::App* command = app.add_subcommand(name, summary);
  command->add_option("model", arguments.model, "A .tflite, .onnx or .gannet file")->required();
  command->add_option("--signature", arguments.read.signature, "Which of a TFLite model's signatures to use");
  command->add_flag("--json", arguments.json, "Print JSON");
  return command;
}

CLI::App* add_compiling_command(CLI::App& app, Arguments& arguments, const std::string& name,
                                const std::string& summary) {
  CLI::App* command = add_command(app, arguments, name, summary);
  command->add_option("--cache", arguments.compile.cache_file, "A file in which to keep the packed weights");
  command->add_option("--backends", arguments.compile.backends, "Backends to try for each node, in order")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str("CpuAcc,CpuRef");
  command->add_option("--threads", arguments.threads, "Threads to compute with")
      ->check(CLI::Range(0, Runner::max_threads))
      ->capture_default_str();
  return command;
}

void add_inputs(CLI::App& command, Arguments& arguments, const std::string& summary) {
  command.add_option("inputs", arguments.inputs, summary);
  const auto add_per_channel = [&](const char* name, std::vector<float>& values, const char* help) {
    command.add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
  };
  add_per_channel("--mean", arguments.normalization.means,
                  "A picture becomes (pixel - mean) / std. Give one number, or one for each channel");
  add_per_channel("--std", arguments.normalization.deviations, "See --mean");
}

int parse_and_run(int argc, char** argv) {
  Arguments arguments;
  CLI::App app{"Runs quantized and recurrent neural networks, exactly and fast.", "gannet"};
  app.set_version_flag("--version", "gannet " + std::string{version()});
  app.require_subcommand(1);

  CLI::App* running =
      add_compiling_command(app, arguments, "run", "Run a model and print or save its outputs");
  add_inputs(*running, arguments, "A .npy file or a picture for each input");
  running->add_option("--labels", arguments.labels,
                      "Print the best classes, named by the lines of this file and not by the model");
  running->add_option("--top", arguments.top, "How many classes to print")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  running->add_option("-o,--output", arguments.output,
                      "Save the outputs: FILE.npy, or FILE.0.npy and on if there are several");

  CLI::App* inspecting = add_compiling_command(app, arguments, "inspect",
                                               "Show a model's inputs and outputs, and where each node runs");

  CLI::App* timing = add_compiling_command(app, arguments, "bench", "Time a model");
  add_inputs(*timing, arguments, "A .npy file or a picture for each input; by default, random elements");
  timing->add_option("--seconds", arguments.seconds, "How long to keep running")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  timing->add_flag("--profile", arguments.profile, "Also time each kernel");

  CLI::App* converting = add_command(app, arguments, "convert", "Write a model as a .gannet file");
  converting->add_option("output,-o,--output", arguments.output, "By default, beside the model");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_code;
  }
  if (running->parsed()) run(arguments);
  if (inspecting->parsed()) inspect(arguments);
  if (timing->parsed()) bench(arguments);
  if (converting->parsed()) convert(arguments);
  require(std::fflush(stdout) == 0, "cannot write the output: {}", std::generic_category().message(errno));
  return 0;
}

}  // namespace

Program compile_model(const Arguments& arguments) {
  return gannet::compile_model(arguments.model, arguments.compile, arguments.read);
}

ModelInfo::Port port_notes(const Arguments& arguments, std::vector<ModelInfo::Port> ModelInfo::* side,
                           std::size_t index) {
  const std::vector<ModelInfo::Port> ports = describe_model(arguments.model).*side;
  return arguments.read.signature.empty() && index < ports.size() ? ports[index] : ModelInfo::Port{};
}

}  // namespace gannet::cli

// NOLINTNEXTLINE(bugprone-exception-escape): printing replaces bad text, and so does not throw.
int main(int argc, char** argv) try {
  return gannet::cli::parse_and_run(argc, argv);
} catch (const std::exception& error) {
  gannet::cli::note(error.what());
  return gannet::cli::failure_code;
}
