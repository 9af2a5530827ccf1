#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/inputs.h"
#include "cli/printing.h"

namespace gannet::cli {
namespace {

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
  command
      ->add_option("--backends", arguments.compile.backends,
                   "Backends to try for each node, in order: names, or paths of plug-ins")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str("CpuAcc,CpuRef");
  command->add_option("--threads", arguments.threads, "Threads to compute with; 0 for all there are")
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
  command.add_flag("--quantize", arguments.quantize,
                   "Whole numbers in text are real values, and not stored ones");
}

void add_run(CLI::App& app, Arguments& arguments) {
  CLI::App* command =
      add_compiling_command(app, arguments, "run", "Run a model and print or save its outputs");
  add_inputs(
      *command, arguments,
      "FILE or NAME=FILE for each input: .npy, .npz, .raw, .bin, .txt, .csv, .tsv, a picture or sound. "
      "A folder runs each file in it");
  command->add_option("--labels", arguments.labels,
                      "Print the best classes, named by the lines of this file and not by the model");
  command->add_option("--top", arguments.top, "How many classes to print")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command->add_option("-o,--output", arguments.output,
                      "Save the outputs: FILE.npy, or FILE.0.npy and on if there are several. In a folder, "
                      "they are named after the input");
  command->footer("Example: gannet run mobilenet.tflite cat.jpg --labels labels.txt");
}

void add_bench(CLI::App& app, Arguments& arguments) {
  CLI::App* command = add_compiling_command(app, arguments, "bench", "Time a model");
  add_inputs(*command, arguments, "As for run; by default, random elements");
  command->add_option("--seconds", arguments.seconds, "How long to keep running")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command->add_flag("--profile", arguments.profile, "Also time each kernel, and give its share of the peak");
  command->add_option("--trace", arguments.trace,
                      "Write the kernels of a few runs to this file, for Perfetto");
  command->add_option("--html", arguments.html, "Write a page with charts to this file");
}

void add_compare(CLI::App& app, Arguments& arguments) {
  CLI::App* command = add_compiling_command(
      app, arguments, "compare", "Find the first layer at which two backends, or two models, diverge");
  // What it compiles is not the model that the cache is for.
  command->remove_option(command->get_option("--cache"));
  add_inputs(*command, arguments,
             "A second model, if any; then inputs as for run, or by default random elements");
  command
      ->add_option("--against", arguments.reference_backends,
                   "The backends to compare with, and to run a second model on")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str("CpuRef");
  command
      ->add_option(
          "--tolerance", arguments.tolerance,
          "The RMS error, relative to the RMS value, past which a layer diverges. By default 0 for integers, "
          "1e-4 for floats and 0.1 between two models")
      ->check(CLI::NonNegativeNumber);
  command->add_option("--dump", arguments.dump,
                      "Save every tensor of the first run in this folder, with an index.json");
  command->footer("The exit code is 3 if backends diverge, or if two models do past a given --tolerance.");
}

/// `gannet compare float.tflite int8.tflite` names a model where an input would be.
void take_twin(Arguments& arguments) {
  if (arguments.inputs.empty()) return;
  const std::string extension = extension_of(arguments.inputs[0]);
  if (extension != ".tflite" && extension != ".onnx" && extension != ".gannet") return;
  arguments.twin = arguments.inputs[0];
  arguments.inputs.erase(arguments.inputs.begin());
}

int parse_and_run(int argc, char** argv) {
  Arguments arguments;
  std::string shell;
  CLI::App app{"Runs quantized and recurrent neural networks, exactly and fast.", "gannet"};
  app.set_version_flag("--version", "gannet " + std::string{version()});
  // Requiring one would hide the name of a misspelt one.
  app.require_subcommand(0, 1);
  app.footer("The exit code is 1 for a failure and 2 for wrong usage.");
  add_run(app, arguments);
  add_compiling_command(app, arguments, "inspect",
                        "Show a model's inputs, outputs and memory, and where each node runs")
      ->add_option("--dot", arguments.dot, "Write the optimized graph to this file, for Graphviz");
  add_bench(app, arguments);
  add_compare(app, arguments);
  add_command(app, arguments, "convert", "Write a model as a .gannet file")
      ->add_option("output,-o,--output", arguments.output, "By default, beside the model");
  app.add_subcommand("completion", "Print a script that completes commands in a shell")
      ->add_option("shell", shell, "For example: source <(gannet completion bash)")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : wrong_usage;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return wrong_usage;
  }

  const std::map<std::string, ExitCode (*)(const Arguments&)> commands{
      {"run", run}, {"inspect", inspect}, {"bench", bench}, {"compare", compare}, {"convert", convert}};
  const std::string name = app.get_subcommands()[0]->get_name();
  if (name == "compare") take_twin(arguments);
  if (name == "completion") fmt::print("{}", completion_script(app, shell));
  const ExitCode code = commands.contains(name) ? commands.at(name)(arguments) : success;
  if (std::fflush(stdout) != 0) fail("cannot write the output: {}", std::generic_category().message(errno));
  return code;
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
} catch (const std::bad_alloc& error) {
  gannet::cli::note(std::string{"out of memory: "} + error.what());
  return gannet::cli::failure;
} catch (const std::exception& error) {
  gannet::cli::note(error.what());
  return gannet::cli::failure;
}
