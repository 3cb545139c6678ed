// Turns the number of a mark in the scheduler's track into its meaning.
#pragma once

#include "record/table_records.hpp"
#include "wire/device_table_records.hpp"

namespace npupipe::actors {

constexpr Mark meaning_of_mark(std::uint16_t number) {
    namespace mark = wire::mark;
    if (number >= mark::first_reduce && number <= mark::last_reduce) {
        return number % 2 == 0 ? Mark::reduce_start : Mark::reduce_end;
    }
    switch (number) {
        case mark::model_start:
            return Mark::model_start;
        case mark::model_end:
            return Mark::model_end;
        case mark::forward_start:
            return Mark::forward_start;
        case mark::backward_end:
            return Mark::backward_end;
        case mark::iteration_end:
            return Mark::iteration_end;
        case mark::step_start:
            return Mark::step_start;
        case mark::step_end:
            return Mark::step_end;
        case mark::tx:
        case mark::tx_range:
            return Mark::message;
        default:
            return Mark::other;
    }
}

}  // namespace npupipe::actors
