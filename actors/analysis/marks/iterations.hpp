// Puts one device's steps, and its models' iterations, together from their marks.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "record/table_records.hpp"

namespace npupipe::actors {

/// A time of 0 is absent.
struct Iteration {
    struct Reduce {
        std::uint16_t stream;
        std::int64_t start_ns;
        std::int64_t end_ns;
    };

    std::uint64_t number;
    std::uint64_t model;
    std::uint32_t device;
    std::int64_t start_ns;
    std::int64_t end_ns = 0;
    std::int64_t forward_ns = 0;
    std::int64_t backward_ns = 0;
    std::vector<Reduce> reduces;
};

class Iterations {
public:
    static constexpr std::size_t max_open = 64;
    static constexpr std::size_t max_models = 1 << 16;
    static constexpr std::size_t max_reduces = 5000;  ///< as many as their marks can number

    /// Takes marks in order of time. Returns the step or iteration that this one ends.
    std::optional<Iteration> add(const DeviceMark& mark);

    /// The number of the step that is under way or, if the capture has marked none, that of the iteration.
    std::optional<std::uint64_t> current() const;

    /// How many marks have fitted nowhere, counting those that are still open.
    std::uint64_t unpaired() const;

private:
    /// One execution of a model. It may loop through many iterations.
    struct Run {
        Iteration open;
        Mark last_mark = Mark::model_start;
        bool is_looping = false;
    };
    struct Model {
        std::deque<Run> runs;  ///< several if they overlap
        std::uint64_t ended = 0;
    };

    std::optional<Iteration> add_step_mark(const DeviceMark& mark);
    std::optional<Iteration> add_model_mark(const DeviceMark& mark, Model& model);
    void add_reduce_mark(const DeviceMark& mark, Iteration& iteration);

    std::map<std::uint64_t, std::int64_t> open_steps_;  ///< their starts, by index
    bool has_steps_ = false;
    std::map<std::uint64_t, Model> models_;
    const Model* latest_ = nullptr;
    std::uint64_t unpaired_ = 0;
};

}  // namespace npupipe::actors
