// The one declaration of a type of component: its options, what it takes and gives, and how to make it.
#pragma once

#include <npupipe/options.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/actor.hpp"
#include "support/columns.hpp"

namespace npupipe::core {

class Outlet;

enum class Role : std::uint8_t { source, transform, sink };

/// What an edge can carry, as far as validation cares. A set of these is a `Flows`.
enum Flow : std::uint8_t {
    host_records = 1 << 0,    ///< unmatched; `correlate` takes them
    device_records = 1 << 1,  ///< unmatched too
    tick_records = 1 << 2,    ///< tasks and spans in raw ticks; `clock` takes them
    timed_records = 1 << 3,   ///< tasks and spans as sinks take them
    tables = 1 << 4,
};
using Flows = unsigned;

using Actors = std::vector<std::unique_ptr<Actor>>;

struct ComponentType {
    std::string name;
    std::string help;  ///< one sentence
    Role role = Role::transform;
    std::vector<const npupipe_option*> options;
    /// The name of a text option, if any, whose value is a YAML file of further options. Those given directly win.
    std::string options_file;

    Flows accepts = 0;   ///< anything else on an input is a configuration error
    Flows consumes = 0;  ///< what it does not forward
    Flows produces = 0;
    /// Reads the input whose watermark is furthest behind, waiting for it if need be. Others take whatever is ready.
    bool reads_in_time_order = false;

    /// Optional. Returns what is wrong with a combination of options, or nothing.
    std::function<std::string(const Options&)> check;
    /// Optional. Whether it is of use with these options although nothing reads its output.
    std::function<bool(const Options&)> useful_unread;
    /// Throws if it cannot start, with a message that names the file and the cause.
    std::function<std::unique_ptr<Actor>(const Options&, Outlet&)> make;

    /// A transform may be a chain of actors, which then run side by side. To its user it is still one component, with
    /// one page of the ledger. These are the stages' names, from the one that takes its inputs.
    std::vector<std::string> stages;
    /// In place of `make`: it takes an outlet for each stage, and returns their actors.
    std::function<Actors(const Options&, std::span<Outlet* const>)> make_stages;

    /// The tables that it may emit: for the reference page, and to find a file in their way before the run.
    std::vector<TableType> emitted_tables;
    /// Of a sink: the files that it may write, as npupipe_sink_type::output_files.
    std::string files;
    /// Of a sink: the kinds that it uses, as npupipe_sink_type::kinds.
    std::uint32_t kinds = 0;
    /// Of a source: its records come as they happen, so sinks show them in their files at once.
    bool is_live = false;

    /// Takes an outlet for each stage, or the only one.
    Actors make_actors(const Options& options_given, std::span<Outlet* const> outlets) const {
        if (make_stages) return make_stages(options_given, outlets);
        Actors actors;
        actors.push_back(make(options_given, *outlets.front()));
        return actors;
    }
};

/// The `make` of an actor whose constructor takes the same.
template <class Concrete>
std::unique_ptr<Actor> make_actor(const Options& options, Outlet& outlet) {
    return std::make_unique<Concrete>(options, outlet);
}

}  // namespace npupipe::core
