#pragma once

#include "cli/commands.h"
#include "cli/printing.h"

namespace gannet::cli {

/// Shows the outputs of runs: as the best classes if there are labels, and otherwise as they are.
class Presenter {
 public:
  Presenter(const Arguments& arguments, const std::vector<PortInfo>& ports)
      : arguments_(arguments), ports_(ports) {}

  /// Saves them at `path`, unless that is empty. Prints them as text, or else returns them as JSON.
  Json operator()(std::span<const TensorView> outputs, const std::filesystem::path& path);

 private:
  std::vector<std::string> labels_for(std::span<const TensorView> outputs) const;
  Json show_classes(const TensorView& output) const;
  Json show_outputs(std::span<const TensorView> outputs, const std::vector<std::string>& files) const;

  const Arguments& arguments_;
  const std::vector<PortInfo>& ports_;
  std::vector<std::string> labels_;
  Index labelled_count_ = unknown;
};

}  // namespace gannet::cli
