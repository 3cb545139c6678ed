// Hands a frame over through Arrow's C stream interface.
#pragma once

#include <npupipe/arrow.h>

#include <memory>

#include "loading/frame.hpp"

namespace npupipe::api {

/// Columns are called by their ids. Texts are utf8 or utf8_view, real numbers float64, and all others int64.
ArrowArrayStream open_stream(std::shared_ptr<const Frame> frame, bool has_text_views);

}  // namespace npupipe::api
