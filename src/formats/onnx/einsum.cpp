#include "formats/onnx/einsum.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/require.h"

namespace gannet::onnx {
namespace {

constexpr std::string_view ellipsis = "...";

/// A tensor with a letter for each axis. Digits stand for the axes of an ellipsis, counted from its end.
struct Labelled {
  Term value;
  std::string labels;

  Labelled arranged(const std::string& wanted) const {
    std::vector<Index> order;
    for (const char label : wanted) order.push_back(static_cast<Index>(labels.find(label)));
    return {value.transpose(order), wanted};
  }

  Term sizes_of(const std::string& some) const {
    std::vector<Index> axes;
    for (const char label : some) axes.push_back(static_cast<Index>(labels.find(label)));
    return value.sizes().gather(value.composer().list(axes));
  }
};

bool has(std::string_view labels, char label) { return labels.find(label) != std::string_view::npos; }

template <class Predicate>
std::string those(std::string labels, const Predicate& predicate) {
  std::erase_if(labels, std::not_fn(predicate));
  return labels;
}

std::string spelled_out(std::string labels, Index hidden) {
  const std::size_t dots = labels.find(ellipsis);
  if (dots == std::string::npos) return labels;
  require(hidden >= 0, "'{}' has too many letters", labels);
  labels.erase(dots, ellipsis.size());
  for (Index i = 0; i < hidden; ++i) labels.insert(dots, 1, static_cast<char>('0' + i));
  return labels;
}

/// Keeps one axis for each of the labels that are `needed`: it takes diagonals, and sums over the rest.
Labelled reduced(Labelled x, const std::string& needed) {
  for (auto axis = std::ssize(x.labels); axis-- > 0;) {
    const auto first = static_cast<Index>(x.labels.find(x.labels[axis]));
    if (first == axis && has(needed, x.labels[axis])) continue;
    if (first != axis)
      x.value = x.value.positions(first)
                    .is(Compare::Kind::Equal, x.value.positions(axis))
                    .select(x.value, x.value.like(0));
    x.value = x.value.reduce(Reduce::Kind::Sum, {axis}, false);
    x.labels.erase(axis, 1);
  }
  return x;
}

Labelled contracted(Labelled a, Labelled b, const std::string& needed) {
  const Composer& composer = a.value.composer();
  a = reduced(a, needed + b.labels);
  b = reduced(b, needed + a.labels);
  const std::string batch =
      those(a.labels, [&](char label) { return has(b.labels, label) && has(needed, label); });
  const std::string summed = those(a.labels, [&](char label) { return !has(needed, label); });
  const std::string rows = those(a.labels, [&](char label) { return !has(b.labels, label); });
  const std::string columns = those(b.labels, [&](char label) { return !has(a.labels, label); });
  const auto matrices = [&](const Labelled& x, const std::string& first, const std::string& second) {
    const auto count = [&](const std::string& some) {
      return x.sizes_of(some).reduce(Reduce::Kind::Product, {0});
    };
    return x.arranged(batch + first + second)
        .value.reshape(composer.concat({x.sizes_of(batch), count(first), count(second)}));
  };
  const Term product = matrices(a, rows, summed).then(MatMul{}, {matrices(b, summed, columns)});
  return {product.reshape(
              composer.concat({product.sizes().slice(0, 0, -2), a.sizes_of(rows), b.sizes_of(columns)})),
          batch + rows + columns};
}

}  // namespace

Term einsum(std::string_view equation, const std::vector<Term>& operands) {
  const std::string text = those(std::string{equation}, [](char symbol) { return symbol != ' '; });
  const std::size_t arrow = text.find("->");
  const std::string terms = text.substr(0, arrow) + ",";
  std::vector<Labelled> all;
  // How often each label occurs in the terms that are still to be contracted.
  std::map<char, Index> uses;
  for (const auto part : std::views::split(terms, ',')) {
    // A comma at the end keeps an empty list from having no term.
    if (part.begin() == terms.end()) break;
    require(all.size() < operands.size(), "'{}' has more terms than there are inputs", equation);
    const Term operand = operands[all.size()];
    const std::string written{part.begin(), part.end()};
    all.push_back(
        {operand, spelled_out(written, operand.rank() - std::ssize(written) + std::ssize(ellipsis))});
    require(std::ssize(all.back().labels) == operand.rank(), "'{}' does not suit shape {}", written,
            operand.type().shape);
    for (const char label : all.back().labels) ++uses[label];
  }
  require(!all.empty() && all.size() == operands.size(), "'{}' has fewer terms than there are inputs",
          equation);
  Index hidden = 0;
  while (uses.contains(static_cast<char>('0' + hidden))) ++hidden;
  std::string singles;
  for (const auto& [label, count] : uses) {
    if (label > '9' && count == 1) singles += label;
  }
  const std::string result = spelled_out(
      arrow != std::string::npos ? text.substr(arrow + 2) : std::string{ellipsis} + singles, hidden);
  require(
      std::ranges::all_of(
          result, [&](char label) { return uses.contains(label) && std::ranges::count(result, label) == 1; }),
      "'{}' cannot make its result", equation);
  Labelled total = all[0];
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const char label : all[i].labels) {
      if (--uses[label] == 0) uses.erase(label);
    }
    std::string needed = result;
    for (const auto& [label, count] : uses) needed += label;
    if (i > 0) total = contracted(total, all[i], needed);
  }
  return reduced(total, result).arranged(result).value;
}

}  // namespace gannet::onnx
