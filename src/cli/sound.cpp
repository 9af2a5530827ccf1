#include "cli/sound.h"

#include <numeric>
#include <sndfile.hh>

#include "core/type_switch.h"

namespace gannet::cli {

Reading fit_sound(const std::filesystem::path& path, const TensorType& wanted) {
  constexpr Index most_samples = 1 << 28;
  SndfileHandle file{path.c_str()};
  require(file.error() == 0, "{}", file.strError());
  require(file.frames() <= most_samples / file.channels(), "it is over the limit of {} samples",
          most_samples);
  // An open size is a batch only where it comes first.
  int long_axes = 0;
  for (int axis = 0; axis < wanted.shape.rank(); ++axis)
    long_axes += wanted.shape[axis] > 1 || (axis > 0 && wanted.shape[axis] == unknown) ? 1 : 0;
  require(long_axes <= 1,
          "sound needs an input with one axis of samples, but the model takes {}; give its features as .npy",
          wanted.shape);
  std::vector<float> frames(file.frames() * file.channels());
  frames.resize(file.readf(frames.data(), file.frames()) * file.channels());
  // A plain int16 input takes the samples of a 16-bit file as they are.
  const bool is_pcm = wanted.data_type == DataType::Int16 && !wanted.is_quantized();
  std::vector<double> samples;
  for (auto frame = frames.begin(); frame != frames.end(); frame += file.channels()) {
    const double mean = std::accumulate(frame, frame + file.channels(), 0.0) / file.channels();
    samples.push_back(is_pcm ? std::clamp(std::round(mean * 32768), -32768.0, 32767.0) : mean);
  }
  std::string account = fmt::format("{} samples at {} Hz, not resampled{}", samples.size(), file.samplerate(),
                                    is_pcm ? "" : ", from -1 to 1");
  if (file.channels() > 1) account += fmt::format("; {} channels mixed", file.channels());
  const Index length = std::accumulate(wanted.shape.begin(), wanted.shape.end(), Index{1},
                                       [](Index a, Index b) { return std::max(a, b); });
  if (length > 1 && length != std::ssize(samples)) {
    account +=
        fmt::format("; {} to {}", length < std::ssize(samples) ? "cut" : "padded with silence", length);
    samples.resize(length);
  }
  Reading reading = from_reals(wanted, shape_for(std::ssize(samples), wanted.shape), samples);
  reading.account = account + (reading.account.empty() ? "" : "; ") + reading.account;
  return reading;
}

}  // namespace gannet::cli
