#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "gannet/gannet.h"

namespace gannet::test {

/// A backend, and for CpuAcc an instruction set.
struct Engine {
  std::string backend;
  std::string isa{};

  /// Nodes that the backend refuses fall back to CpuRef.
  Program compile(const Network& network, bool optimize = true) const;
};

std::ostream& operator<<(std::ostream& stream, const Engine& engine);

std::vector<Engine> every_engine();

/// A suite that runs on every engine.
class OnEveryEngine : public testing::TestWithParam<Engine> {
 protected:
  static std::vector<Tensor> run(const Network& network, const std::vector<Tensor>& inputs);
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define GANNET_SUITE_ON_EVERY_ENGINE(Suite)                                              \
  class Suite : public ::gannet::test::OnEveryEngine {};                                 \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(::gannet::test::every_engine()), \
                           testing::PrintToStringParamName())
// NOLINTEND(bugprone-macro-parentheses)

std::vector<Tensor> run(Runner& runner, const std::vector<Tensor>& inputs);

/// On CpuRef, with no optimization.
std::vector<Tensor> run_plainly(const Network& network, const std::vector<Tensor>& inputs);

/// Integers must be equal. Floats must be within 1e-4 of the largest finite expected one, or of 1.
void expect_same(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected);

/// Expects every engine to agree with `run_plainly`, on one thread and on three, with buffers that end at a
/// guard page. With `all_accelerated`, also expects that no node falls back from CpuAcc.
void expect_engines_agree(const Network& network, const std::vector<Tensor>& inputs,
                          bool all_accelerated = true);

template <class T>
std::vector<T> elements(const Tensor& tensor) {
  return {tensor.as<T>().begin(), tensor.as<T>().end()};
}

/// The operators that are left after optimization.
std::vector<std::string> operators_of(const Program& program);

/// Matches a function that throws an Error whose message holds `text`.
inline auto fails_with(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

}  // namespace gannet::test
