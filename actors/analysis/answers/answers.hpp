// The analyses that answer a user's questions, which share one pass over each device's tasks in order of start.
#pragma once

#include <memory>

#include "host/listing.hpp"

namespace npupipe::actors {

class Ranges;

/// `ranges` is apart, since scopes can come before a capture does.
std::unique_ptr<Listing> make_answers(const Listing::Context& context, const npupipe_capture& capture, Ranges& ranges);

}  // namespace npupipe::actors
