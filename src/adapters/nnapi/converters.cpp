#include "adapters/nnapi/converters.h"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace gannet::nnapi {
namespace {

/// Whether `code` is of a kind that needs no main type to tell.
bool is_of_kind(char letter, OperandCode code) {
  switch (letter) {
    case 'F': return code == ANEURALNETWORKS_TENSOR_FLOAT32 || code == ANEURALNETWORKS_TENSOR_FLOAT16;
    case 'Q':
      return code == ANEURALNETWORKS_TENSOR_QUANT8_ASYMM ||
             code == ANEURALNETWORKS_TENSOR_QUANT8_ASYMM_SIGNED;
    case 'I': return code == ANEURALNETWORKS_TENSOR_INT32;
    case 'B': return code == ANEURALNETWORKS_TENSOR_BOOL8;
    case 'U': return code == ANEURALNETWORKS_TENSOR_QUANT8_ASYMM;
    case 'Y': return code == ANEURALNETWORKS_TENSOR_QUANT8_SYMM;
    case 'Z': return code == ANEURALNETWORKS_TENSOR_QUANT16_SYMM;
    case 'P': return code == ANEURALNETWORKS_TENSOR_QUANT8_SYMM_PER_CHANNEL;
    case 'M': return code == ANEURALNETWORKS_MODEL;
    case 'i': return code == ANEURALNETWORKS_INT32;
    case 'b': return code == ANEURALNETWORKS_BOOL;
    case 'g': return code == ANEURALNETWORKS_FLOAT32;
    default: return code != ANEURALNETWORKS_MODEL;
  }
}

bool matches(char letter, OperandCode code, OperandCode main) {
  const bool is_quantized = is_of_kind('Q', main);
  const OperandCode real =
      main == ANEURALNETWORKS_TENSOR_FLOAT16 ? ANEURALNETWORKS_FLOAT16 : ANEURALNETWORKS_FLOAT32;
  switch (letter) {
    case 'T': return code == main;
    case 'W': return code == main || (is_quantized && is_of_kind('P', code));
    case 'A': return code == (is_quantized ? ANEURALNETWORKS_TENSOR_INT32 : main);
    case 'R': return code == (is_quantized ? ANEURALNETWORKS_TENSOR_QUANT16_ASYMM : main);
    case 'S': return code == (is_quantized ? ANEURALNETWORKS_TENSOR_QUANT16_SYMM : main);
    case 'f': return code == real;
    case 'v': return code == (is_of_kind('F', main) ? real : ANEURALNETWORKS_INT32);
    default: return is_of_kind(letter, code);
  }
}

/// One letter for each of `count` operands, or nothing if the list cannot have that many.
std::optional<std::string> spell(std::string_view list, std::size_t count) {
  std::string letters;
  for (const char* at = list.begin(); at != list.end();) {
    std::size_t times = 0;
    if (const auto [next, error] = std::from_chars(at, list.end(), times); error == std::errc{}) {
      letters.append(times - 1, letters.back());
      at = next;
      continue;
    }
    const char symbol = *at++;
    if (symbol == '?' && letters.size() == count) break;
    if (symbol == '+') {
      // Whatever follows is one letter for each operand.
      const std::size_t taken = letters.size() + static_cast<std::size_t>(list.end() - at);
      letters.append(count - std::min(count, taken), letters.back());
    } else if (symbol != '?') {
      letters += symbol;
    }
  }
  return letters.size() == count ? std::optional{letters} : std::nullopt;
}

bool has_form(const Converter& converter, std::string_view form,
              const std::vector<const OperandType*>& operands, std::size_t inputs) {
  const std::size_t arrow = form.find('>');
  const auto before = spell(form.substr(0, arrow), inputs);
  const auto after = spell(form.substr(arrow + 1), operands.size() - inputs);
  if (!before || !after) return false;
  const std::string letters = *before + *after;
  const std::size_t first_main = letters.find('T');
  const OperandCode main =
      first_main != std::string::npos ? operands[first_main]->code : ANEURALNETWORKS_TENSOR_FLOAT32;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!matches(letters[i], operands[i]->code, main)) return false;
    require(letters[i] != 'T' || operands[i]->tensor.shape.rank() <= converter.max_rank,
            "operation {} takes at most {} axes, but got {}", static_cast<int>(converter.code),
            converter.max_rank, operands[i]->tensor.shape);
  }
  return first_main == std::string::npos ||
         std::ranges::any_of(converter.types, [&](char family) { return is_of_kind(family, main); });
}

}  // namespace

const Converter& converter_for(std::int32_t code) {
  for (const auto family : {image_converters(), math_converters(), movement_converters(),
                            recurrent_converters(), region_converters(), control_converters()}) {
    for (const Converter& converter : family) {
      if (converter.code == code) return converter;
    }
  }
  fail("there is no operation {}", code);
}

void check_signature(const Converter& converter, const Model& model, const ModelOperation& operation) {
  std::vector<const OperandType*> operands;
  std::vector<int> codes;
  for (const auto* side : {&operation.inputs, &operation.outputs}) {
    for (const std::uint32_t index : *side)
      codes.push_back(operands.emplace_back(&model.operand(index).type)->code);
  }
  for (const auto form : std::views::split(converter.signature, '|')) {
    if (has_form(converter, {form.begin(), form.end()}, operands, operation.inputs.size())) return;
  }
  const std::span all{codes};
  fail("operation {} does not take inputs of types [{}] with outputs of types [{}]",
       static_cast<int>(converter.code), fmt::join(all.first(operation.inputs.size()), ","),
       fmt::join(all.subspan(operation.inputs.size()), ","));
}

}  // namespace gannet::nnapi
