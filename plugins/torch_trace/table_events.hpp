// The events that come from tables: samples of memory, the application's marks, and the steps that the device marked.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <string>

#include "torch_trace/events.hpp"

namespace npupipe::torch_trace {

class TableEvents {
public:
    TableEvents(Events& events, std::string program) : events_{events}, program_{std::move(program)} {}

    void add(Table table);

private:
    class Cells;

    void add_sample(const Cells& row);
    void add_mark(const Cells& row);
    void add_stream_mark(const Cells& row);
    void add_mc2_phase(const Cells& row);
    void add_iteration(const Cells& row);
    void add_passes(const Cells& row, const Track& track);
    void add_reduces(const Cells& row, const Track& track);

    Events& events_;
    std::string program_;
    std::uint64_t reduces_ = 0;
};

}  // namespace npupipe::torch_trace
