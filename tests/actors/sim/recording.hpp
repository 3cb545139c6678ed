// Runs the simulator into memory, and reads its records back.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/simulator.hpp"

namespace npupipe::sim {

struct Recording final : wire::Collector, TruthSink {
    Recording() = default;

    /// A whole run.
    explicit Recording(const Scenario& scenario) {
        Simulator simulator{scenario, *this, this};
        while (simulator.advance()) {
        }
    }

    void on_metadata(std::string_view path, std::string_view text) override { metadata.emplace(path, text); }
    void on_data(const wire::Channel& channel, wire::Bytes bytes) override {
        data[channel].append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        ++reads;
    }
    void on_task(const TrueTask& task) override { truth.push_back(task); }

    /// The channel's records, which lie `stride` bytes apart.
    template <class Record>
    std::vector<Record> records(const wire::Channel& channel, std::size_t stride = sizeof(Record)) const {
        std::vector<Record> all;
        const auto found = data.find(channel);
        if (found == data.end()) return all;
        const wire::Bytes bytes = std::as_bytes(std::span{found->second});
        for (std::size_t at = 0; at + stride <= bytes.size(); at += stride)
            all.push_back(wire::read<Record>(&bytes[at]));
        return all;
    }

    std::map<std::string, std::string> metadata;
    std::map<wire::Channel, std::string> data;
    std::vector<TrueTask> truth;
    std::size_t reads = 0;
};

}  // namespace npupipe::sim
