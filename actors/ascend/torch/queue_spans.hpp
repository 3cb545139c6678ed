// Makes a span of each enqueue and dequeue of torch_npu's task queue.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "support/fifo.hpp"
#include "torch/torch_file.hpp"
#include "torch/torch_output.hpp"

namespace npupipe::actors {

/// An end mark belongs to the latest start mark of its thread that has the same name. An enqueue is named after its
/// dequeue, so this reads ahead.
class QueueSpans {
public:
    /// How many spans are read past an enqueue, in search of its dequeue. A queue holds 4,096 launches.
    static constexpr std::size_t look_ahead = 1 << 16;
    /// Of start marks that wait for their end.
    static constexpr std::size_t max_open = 1 << 16;

    /// It reads nothing unless the output wants details.
    QueueSpans(TorchFile marks, TorchOutput& output);

    /// Writes those that end by this time.
    void write_until(std::int64_t time_ns);
    /// Writes the next one. Returns whether there was any.
    bool write_next();

private:
    /// Of the two spans of a launch.
    struct Names {
        core::Name enqueue = nullptr;
        core::Name dequeue = nullptr;
    };
    struct Paired {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::uint64_t id;
        core::Name name;  ///< null for an enqueue
        std::uint32_t thread;
        std::uint32_t process;
    };
    struct Dequeued {
        std::uint64_t id = 0;
        core::Name enqueue = nullptr;
    };

    bool read();
    Names names_of(std::string_view name);

    TorchFile marks_;
    TorchOutput& output_;
    core::Name level_;
    core::Name bare_enqueue_;
    boost::unordered_flat_map<std::string_view, Names, std::hash<std::string_view>> names_;
    /// The start of each, by thread and by the name that its span would have.
    boost::unordered_flat_map<std::pair<std::uint32_t, core::Name>, std::int64_t> open_;
    Fifo<Paired> paired_;
    std::vector<Dequeued> dequeued_;  ///< the latest, by their id modulo its size. Ids count up
};

}  // namespace npupipe::actors
