#pragma once

#include <string>
#include <vector>

namespace gannet::cli {

/// One label for each line of `text`. Blank lines are dropped, a single line is split, and numbers in front
/// of the labels are taken as their classes, if that gives `count` labels.
std::vector<std::string> parse_labels(std::string text, std::size_t count);

}  // namespace gannet::cli
