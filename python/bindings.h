#pragma once

#include "arrays.h"

namespace gannet::python {

void bind_network(nb::module_& module);
void bind_model_info(nb::module_& module);
void bind_custom_operators(nb::module_& module);

}  // namespace gannet::python
