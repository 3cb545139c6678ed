// Reads the calls and returns that torch_npu's Python tracer recorded, each thread's in order of time.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <filesystem>
#include <map>

#include "torch/torch_file.hpp"
#include "torch/torch_output.hpp"

namespace npupipe::actors {

struct FrameEvent {
    std::int64_t time_ns;
    std::uint32_t thread;
    std::uint32_t process;
    bool is_call;
    core::Name name;            ///< of what is called: a function, or the class of a module
    core::Name module_address;  ///< null unless a module is called
};

class FrameEvents {
public:
    static constexpr std::string_view events_file = "torch.python_tracer_func";
    static constexpr std::string_view names_file = "torch.python_tracer_hash";
    static constexpr std::string_view old_events_file = "torch.python_func_call";
    static constexpr std::string_view old_modules_file = "torch.python_module_call";

    /// The frames that were open when profiling began are at the end of the file: 129 at most, of 256 threads at most.
    static constexpr std::uint64_t max_first_frames = std::uint64_t{129} * 256;

    FrameEvents(const std::filesystem::path& folder, const TickClock& clock, TorchOutput& output);

    std::optional<FrameEvent> next();

private:
    struct Callee {
        core::Name name;
        core::Name module_address;
    };
    struct ModuleCall {
        std::uint64_t event;
        Callee callee;
    };

    void read_names(TorchFile file);
    void read_last_calls(const TickClock& clock);
    std::optional<FrameEvent> decode(std::string_view record);
    std::optional<FrameEvent> next_old();
    void read_module_call();

    TorchOutput& output_;
    TorchFile events_;
    boost::unordered_flat_map<std::uint64_t, Callee> callees_;  ///< by key
    std::uint64_t records_before_last_calls_ = 0;               ///< that have yet to be read
    /// The calls that the file ends with, by thread. Each thread's earliest is last.
    std::map<std::uint32_t, std::vector<FrameEvent>> last_calls_;
    std::optional<FrameEvent> waiting_;

    // Of 6.0.rc1 and 6.0.rc2.
    TorchFile old_events_;
    TorchFile old_modules_;
    std::uint64_t old_events_read_ = 0;
    std::optional<ModuleCall> module_call_;  ///< the next one
};

}  // namespace npupipe::actors
