// The component types that come with the library.
#pragma once

#include <npupipe/types.hpp>

#include "config/catalog.hpp"

namespace npupipe::api {

/// The built-in sources and transforms, and the bundled sinks, which the first call loads.
const core::Catalog& standard_catalog();

TypeInfo describe(const core::ComponentType& type);

}  // namespace npupipe::api
