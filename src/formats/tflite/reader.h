#pragma once

#include <memory>

#include "core/buffer.h"
#include "gannet/network.h"

namespace gannet::tflite {

/// The network of a .tflite file. Its constants share `bytes`.
Network read(std::shared_ptr<const Buffer> bytes);

}  // namespace gannet::tflite
