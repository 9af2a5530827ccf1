// Reads its input as a sequence of NNAPI calls, which support/fuzz_seeds.py also writes. Pointers are always
// valid; all else may be wrong, the order of the calls included.
#include <array>
#include <cstring>
#include <list>
#include <span>
#include <utility>
#include <vector>

#include "fuzz/fuzz.h"
#include "gannet/NeuralNetworks.h"

namespace {

class Session {
 public:
  explicit Session(std::span<const std::uint8_t> script) : script_(script) {}

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  ~Session() {
    ANeuralNetworksExecution_free(execution_);
    ANeuralNetworksCompilation_free(compilation_);
    for (ANeuralNetworksModel* model : models_) ANeuralNetworksModel_free(model);
  }

  void play() {
    for (int calls = 0; !script_.empty() && calls < 500; ++calls) {
      const int code = next<std::uint8_t>() % 16;
      code < 8 ? build(code) : execute(code - 8);
    }
  }

 private:
  template <class T>
  T next() {
    T value{};
    const std::size_t size = std::min(sizeof value, script_.size());
    if (size > 0) std::memcpy(&value, script_.data(), size);
    script_ = script_.subspan(size);
    return value;
  }

  template <class T>
  std::vector<std::uint32_t> next_list() {
    std::vector<std::uint32_t> list(next<std::uint8_t>() % 64);
    for (std::uint32_t& item : list) item = next<T>();
    return list;
  }

  /// It lasts as long as the session.
  std::vector<std::uint8_t>& next_buffer(bool is_filled) {
    std::vector<std::uint8_t>& buffer = buffers_.emplace_back(next<std::uint16_t>());
    for (std::size_t i = 0; is_filled && !script_.empty() && i < buffer.size(); ++i)
      buffer[i] = next<std::uint8_t>();
    return buffer;
  }

  const ANeuralNetworksOperandType* next_type() {
    const auto code = next<std::uint8_t>();
    if (code == 255) return nullptr;
    sizes_ = next_list<std::uint32_t>();
    type_ = {code, static_cast<std::uint32_t>(sizes_.size()), sizes_.data(), next<float>(),
             next<std::int32_t>()};
    return &type_;
  }

  ANeuralNetworksModel* next_model() {
    return models_.empty() ? nullptr : models_[next<std::uint8_t>() % models_.size()];
  }

  void build(int code) {
    if (code == 0) {
      ANeuralNetworksModel_create(&models_.emplace_back());
      return;
    }
    ANeuralNetworksModel* model = next_model();
    const auto number = next<std::uint8_t>();
    if (code == 1) ANeuralNetworksModel_addOperand(model, next_type());
    if (code == 2) {
      const auto& value = next_buffer(true);
      ANeuralNetworksModel_setOperandValue(model, number, value.data(), value.size());
    }
    if (code == 3) ANeuralNetworksModel_setOperandValueFromModel(model, number, next_model());
    if (code == 4) {
      const auto axis = next<std::uint8_t>();
      const auto& scales = next_buffer(true);
      const ANeuralNetworksSymmPerChannelQuantParams parameters{
          axis, static_cast<std::uint32_t>(scales.size() / sizeof(float)),
          reinterpret_cast<const float*>(scales.data())};
      ANeuralNetworksModel_setOperandSymmPerChannelQuantParams(model, number, &parameters);
    }
    if (code == 5 || code == 6) {
      const auto in = next_list<std::uint8_t>();
      const auto out = next_list<std::uint8_t>();
      code == 5
          ? ANeuralNetworksModel_addOperation(model, number, in.size(), in.data(), out.size(), out.data())
          : ANeuralNetworksModel_identifyInputsAndOutputs(model, in.size(), in.data(), out.size(),
                                                          out.data());
    }
    if (code == 7) ANeuralNetworksModel_finish(model);
  }

  void compile(std::uint8_t choice) {
    ANeuralNetworksModel* model = next_model();
    ANeuralNetworksDevice* device = nullptr;
    ANeuralNetworks_getDevice(choice % 2, &device);
    std::array<bool, 512> supported{};
    if (choice > 2)
      ANeuralNetworksModel_getSupportedOperationsForDevices(model, &device, 1, supported.data());
    ANeuralNetworksExecution_free(std::exchange(execution_, nullptr));
    ANeuralNetworksCompilation_free(std::exchange(compilation_, nullptr));
    choice == 0 ? ANeuralNetworksCompilation_create(model, &compilation_)
                : ANeuralNetworksCompilation_createForDevices(model, &device, 1, &compilation_);
  }

  void compute(std::uint8_t choice) {
    ANeuralNetworksEvent* event = nullptr;
    ANeuralNetworksBurst* burst = nullptr;
    if (choice % 3 == 0) ANeuralNetworksExecution_compute(execution_);
    if (choice % 3 == 1) ANeuralNetworksExecution_startCompute(execution_, &event);
    if (choice % 3 == 2) ANeuralNetworksBurst_create(compilation_, &burst);
    if (burst != nullptr) ANeuralNetworksExecution_burstCompute(execution_, burst);
    ANeuralNetworksEvent_wait(event);
    ANeuralNetworksEvent_free(event);
    ANeuralNetworksBurst_free(burst);
    std::uint32_t rank = 0;
    ANeuralNetworksExecution_getOutputOperandRank(execution_, choice / 3, &rank);
    std::vector<std::uint32_t> sizes(rank);
    ANeuralNetworksExecution_getOutputOperandDimensions(execution_, choice / 3, sizes.data());
  }

  void execute(int code) {
    const auto number = next<std::uint8_t>();
    if (code == 0) compile(number);
    if (code == 1) ANeuralNetworksCompilation_finish(compilation_);
    if (code == 2) {
      ANeuralNetworksExecution_free(std::exchange(execution_, nullptr));
      ANeuralNetworksExecution_create(compilation_, &execution_);
      ANeuralNetworksExecution_setLoopTimeout(execution_, 1'000'000);
    }
    if (code == 3 || code == 4) {
      const ANeuralNetworksOperandType* type = next_type();
      auto& buffer = next_buffer(code == 3);
      code == 3 ? ANeuralNetworksExecution_setInput(execution_, number, type, buffer.data(), buffer.size())
                : ANeuralNetworksExecution_setOutput(execution_, number, type, buffer.data(), buffer.size());
    }
    if (code == 5) compute(number);
    if (code == 6) ANeuralNetworksExecution_setReusable(execution_, number != 0);
    if (code == 7) ANeuralNetworksExecution_enableInputAndOutputPadding(execution_, number != 0);
  }

  std::span<const std::uint8_t> script_;
  std::list<std::vector<std::uint8_t>> buffers_;
  std::vector<std::uint32_t> sizes_;
  ANeuralNetworksOperandType type_{};
  std::vector<ANeuralNetworksModel*> models_;
  ANeuralNetworksCompilation* compilation_ = nullptr;
  ANeuralNetworksExecution* execution_ = nullptr;
};

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const gannet::fuzz::Budget budget;
  Session{{data, size}}.play();
  return 0;
} catch (const std::bad_alloc&) {
  return 0;
}
