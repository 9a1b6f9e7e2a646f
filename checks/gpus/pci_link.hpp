#pragma once

#include "host/host.hpp"

namespace rocm_doctor {

struct LinkWidth {
  int current = 0;
  int possible = 0; // the narrower of its two ends
};

// Of the PCIe links between the processor and a card, the one that falls furthest short of what its
// ends allow; if none does, the narrowest. Cards from Vega on hold a switch, so the GPU's own link
// always looks full. Nothing while the driver has narrowed the link to save power.
std::optional<LinkWidth> weakest_link(const Host& host, const std::string& card_folder);

} // namespace rocm_doctor
