#include "cli/commands.h"
#include "cli/printing.h"

namespace gannet::cli {

ExitCode convert(const Arguments& arguments) {
  std::filesystem::path target = arguments.output;
  if (target.empty()) target = std::filesystem::path{arguments.model}.replace_extension(".gannet");
  require(target.extension() == ".gannet", "the name of the result must end in .gannet, but is {}",
          target.string());
  write_model(read_model(arguments.model, arguments.read), target);
  if (arguments.json) {
    print({{"file", target.string()}, {"bytes", file_size(target)}});
  } else {
    fmt::print("wrote {} ({} bytes)\n", printable(target.string()), file_size(target));
  }
  return success;
}

}  // namespace gannet::cli
