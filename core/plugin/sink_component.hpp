// Makes component types of sinks, whether a plugin declares them or an embedding program hands them over.
#pragma once

#include <npupipe/plugin.h>
#include <npupipe/sink.hpp>

#include <cstdint>
#include <memory>
#include <string>

#include "engine/component_type.hpp"

namespace npupipe::core {

/// `owner` keeps the declaration's code and text alive, and is held while the type or any of its actors exists.
/// Throws std::runtime_error, saying what is wrong, if the declaration is malformed.
std::shared_ptr<const ComponentType> sink_component(const npupipe_sink_type& declared,
                                                    std::shared_ptr<const void> owner);

/// A type without options whose actor feeds this very object. `kinds` has bit 1 << kind for each kind that it wants;
/// npupipe::detail::wanted_kinds works that out where the class is known.
std::shared_ptr<const ComponentType> sink_component(std::string name, std::shared_ptr<Sink> sink,
                                                    std::uint32_t kinds = UINT32_MAX);

}  // namespace npupipe::core
