#include <unistd.h>

#include <set>

#include "cli/inputs.h"
#include "cli/results.h"

namespace gannet::cli {
namespace {

bool is_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_directory(path, ignored);
}

/// Where the outputs for `source` go in `folder`, if there is one. The name keeps its ending, so that a.png
/// and a.jpg differ.
std::filesystem::path output_in(const std::filesystem::path& folder, const std::filesystem::path& source) {
  return folder.empty() ? folder : folder / (source.filename() += ".npy");
}

/// Shows a bar on a terminal for as long as it lives.
class Progress {
 public:
  Progress(std::size_t done, std::size_t total) {
    constexpr std::size_t width = 30;
    if (is_shown_)
      fmt::print(stderr, "[{:{}}] {} of {}", std::string(width * done / total, '#'), width, done, total);
  }

  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  ~Progress() {
    if (is_shown_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
  }

 private:
  bool is_shown_ = isatty(STDERR_FILENO) != 0;
};

/// Runs the model once for each file in the folder that stands for one input. A bad file stops nothing else.
ExitCode run_folder(Runner& runner, std::vector<std::filesystem::path> files, const Arguments& arguments) {
  require(std::ranges::count_if(files, is_folder) == 1, "only one input can be a folder");
  std::filesystem::path& varying = *std::ranges::find_if(files, is_folder);
  std::set<std::filesystem::path> members;
  for (const auto& entry : std::filesystem::directory_iterator{varying}) {
    if (!entry.is_directory() && !entry.path().filename().string().starts_with('.')) members.insert(entry);
  }
  require(!members.empty(), "{} holds no files", varying.string());
  if (!arguments.output.empty()) {
    make_folder(arguments.output);
    require(!equivalent(arguments.output, varying),
            "{} holds the inputs, which the outputs could replace; give them another folder",
            varying.string());
  }

  const std::vector<PortInfo>& ports = runner.program().inputs();
  Presenter present{arguments, runner.program().outputs()};
  std::set<std::string> told;
  Json results = Json::array();
  ExitCode code = success;
  for (const std::filesystem::path& member : members) {
    varying = member;
    Json result{{"file", member.string()}};
    try {
      std::vector<Tensor> inputs;
      std::span<const TensorView> outputs;
      std::vector<std::string> notes;
      {
        const Progress progress{results.size(), members.size()};
        for (const std::filesystem::path& file : files) {
          const auto [tensor, account] = read_input(file, ports, inputs.size(), arguments);
          if (!account.empty() && told.insert(account).second)
            notes.push_back(file.string() + ": " + account);
          inputs.push_back(tensor);
        }
        runner.reset();
        outputs = runner.run(views_of(inputs));
      }
      std::ranges::for_each(notes, note);
      if (!arguments.json) fmt::print("{}\n", printable(member.string()));
      result.update(present(outputs, output_in(arguments.output, member)));
    } catch (const Error& error) {
      const std::string_view reason = error.what();
      note(reason.starts_with(member.string()) ? reason : error.within(member).what());
      result["error"] = reason;
      code = failure;
    }
    results.push_back(arguments.json ? result : Json{});
  }
  if (arguments.json) print({{"files", results}});
  return code;
}

}  // namespace

ExitCode run(const Arguments& arguments) {
  const Program program = compile_model(arguments);
  Runner runner{program, arguments.threads};
  const std::vector<std::filesystem::path> files = assign_files(program.inputs(), arguments.inputs);
  if (std::ranges::any_of(files, is_folder)) return run_folder(runner, files, arguments);
  const std::vector<Tensor> inputs = given_or_random_inputs(program.inputs(), arguments);
  std::filesystem::path output = arguments.output;
  if (!output.empty() && (!output.has_filename() || is_folder(output))) {
    make_folder(output);
    output = output_in(output, files.empty() ? arguments.model : files[0]);
  }
  const Json result = Presenter{arguments, program.outputs()}(runner.run(views_of(inputs)), output);
  if (arguments.json) print(result);
  return success;
}

}  // namespace gannet::cli
