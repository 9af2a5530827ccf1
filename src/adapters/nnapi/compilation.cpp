#include "adapters/nnapi/compilation.h"

#include <algorithm>
#include <cstdlib>

#include "gannet/model_file.h"

namespace gannet::nnapi {
namespace {

/// Lets the command-line tools work on a model that exists only as calls to the API.
void save_if_asked(const Network& network) {
  static std::atomic<int> count{0};
  const char* folder = std::getenv("GANNET_NNAPI_SAVE");  // NOLINT(concurrency-mt-unsafe)
  if (folder != nullptr && *folder != '\0')
    write_model(network, std::filesystem::path{folder} / fmt::format("model-{}.gannet", ++count));
}

}  // namespace

bool has_open_input(const Model& model, std::span<const std::uint32_t> operands) {
  return std::ranges::any_of(operands, [&](std::uint32_t index) {
    return model.operand(index).lifetime == Lifetime::Input &&
           !model.operand(index).type.tensor.shape.is_known();
  });
}

Runner Variant::borrow() {
  const std::scoped_lock lock{mutex_};
  if (idle_.empty()) return Runner{program};
  Runner runner = std::move(idle_.back());
  idle_.pop_back();
  return runner;
}

void Variant::give_back(Runner runner) {
  const std::scoped_lock lock{mutex_};
  idle_.push_back(std::move(runner));
}

std::vector<InputFact> declared_inputs(const Model& model) {
  std::vector<InputFact> facts;
  for (const std::uint32_t operand : model.ports(Side::Input))
    facts.push_back({model.operand(operand).type.tensor});
  return facts;
}

Compilation::Compilation(std::shared_ptr<const Model> model, const std::vector<std::string>& devices)
    : model_(std::move(model)), has_one_device_(devices.size() == 1) {
  static std::atomic<std::uint64_t> count{0};
  serial_ = ++count;
  model_->require_finished();
  if (!devices.empty()) options_.backends = devices;
}

void Compilation::set_timeout(std::uint64_t nanoseconds) {
  require_unfinished();
  require_one_device();
  timeout_ = nanoseconds;
}

void Compilation::set_caching(const char* directory, std::span<const std::uint8_t> token) {
  require_unfinished();
  options_.cache_file =
      std::filesystem::path{directory} / fmt::format("{:02x}.gannet-cache", fmt::join(token, ""));
}

void Compilation::finish() {
  require_unfinished();
  is_finished_ = true;
  const auto start = RunLimits::Clock::now();
  try {
    variants_.push_back(compile(declared_inputs(*model_)));
  } catch (const NeedsValue&) {  // NOLINT(bugprone-empty-catch): the first execution brings the value.
  } catch (const Error&) {
    if (!has_open_input(*model_, model_->ports(Side::Input))) throw;
  }
  const std::chrono::nanoseconds taken = RunLimits::Clock::now() - start;
  if (timeout_ != 0 && static_cast<std::uint64_t>(taken.count()) > timeout_)
    throw Interrupted{"compiling took longer than its timeout"};
  is_valid_ = true;
}

const OperandType& Compilation::port_type(Side side, Index index) const {
  require_finished();
  const std::vector<std::uint32_t>& ports = model_->ports(side);
  require(index >= 0 && index < std::ssize(ports), "the model has no {} {}",
          side == Side::Input ? "input" : "output", index);
  return model_->operand(ports[index]).type;
}

std::shared_ptr<Variant> Compilation::compile(std::vector<InputFact> facts) const {
  const Network network = Scope{*model_, facts}.finish();
  save_if_asked(network);
  Program program{network, options_};
  return std::make_shared<Variant>(std::move(facts), std::move(program));
}

bool Variant::suits(std::span<const std::optional<TensorView>> inputs) const {
  return std::ranges::equal(facts, inputs, [](const InputFact& fact, const std::optional<TensorView>& input) {
    if (!fact.type || !input) return !fact.type && !input;
    return fact.type->shape.agrees_with(input->shape) &&
           (!fact.value || std::ranges::equal(fact.value->view().bytes, input->bytes));
  });
}

std::shared_ptr<Variant> Compilation::variant_for(std::span<const std::optional<TensorView>> inputs) const {
  const std::scoped_lock lock{mutex_};
  const auto found =
      std::ranges::find_if(variants_, [&](const auto& variant) { return variant->suits(inputs); });
  if (found != variants_.end()) {
    variants_.splice(variants_.begin(), variants_, found);
    return variants_.front();
  }
  std::vector<InputFact> facts = declared_inputs(*model_);
  for (std::size_t i = 0; i < facts.size(); ++i) {
    const std::optional<TensorView>& input = inputs[i];
    std::optional<TensorType>& type = facts[i].type;
    if (!input) type.reset();
    if (input && type && !type->shape.has_rank()) type->shape = input->shape;
  }
  while (true) {
    try {
      variants_.push_front(compile(facts));
      break;
    } catch (const NeedsValue& need) {
      facts[need.input].value.emplace(inputs[need.input].value());
    }
  }
  if (variants_.size() > most_variants) variants_.pop_back();
  return variants_.front();
}

}  // namespace gannet::nnapi
