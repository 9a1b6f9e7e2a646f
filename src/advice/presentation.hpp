#pragma once

#include "advice/advice.hpp"
#include "report/screen.hpp"

namespace rocm_doctor {

std::string advice_as_text(const std::vector<Advice>& gpus, ScreenStyle style);
std::string advice_as_json(const std::vector<Advice>& gpus);

} // namespace rocm_doctor
