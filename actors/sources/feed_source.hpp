// The source that decodes the bytes which the embedding program pushes.
#pragma once

#include <memory>

#include "capture/mailbox.hpp"
#include "engine/component_type.hpp"

namespace npupipe::actors {

/// A type without options whose actor reads this very mailbox.
core::ComponentType feed_source_type(std::shared_ptr<Mailbox> mailbox);

}  // namespace npupipe::actors
