#include "sqlite/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>

#include "support/columns.hpp"

namespace npupipe::sqlite {
namespace {

constexpr double ns_per_us = 1000;

std::optional<std::size_t> index_of(Capture capture, std::string_view name) {
    for (std::size_t i = 0; i < capture.metrics().size(); ++i) {
        if (split_header(capture.metrics()[i].name()).first == name) return i;
    }
    return std::nullopt;
}

std::string_view name_of(std::string_view name, std::string_view chip) {
    const bool has_one_kind_of_core = chip == "310B" || chip == "310P" || chip == "910A";
    if (name == "aicore_time") return has_one_kind_of_core ? "total_time" : "aic_total_time";
    return name == "aiv_time" ? "aiv_total_time" : name;
}

}  // namespace

void Metrics::set_columns(Capture capture) {
    if (capture.metrics().empty()) return;
    columns_.clear();
    omitted_.clear();
    for (std::size_t i = 0; i < capture.metrics().size(); ++i) {
        const auto [in_csv, unit] = split_header(capture.metrics()[i].name());
        const std::string_view name = name_of(in_csv, capture.chip());
        if (name == "cube_utilization" || name == "memory_bound") continue;
        columns_.push_back({i, strings_.id_of(name), unit == "us" ? ns_per_us : 1});
    }
    find_omitted_pipes(capture, false);
    find_omitted_pipes(capture, true);
}

void Metrics::find_omitted_pipes(Capture capture, bool is_vector) {
    struct Pipe {
        const char* name;
        std::uint16_t event;
    };
    constexpr std::array pipes{Pipe{"vec", 0x8}, Pipe{"mac", 0xa}, Pipe{"mte1", 0xb}};

    const std::string prefix = is_vector ? "aiv_" : "aic_";
    const std::optional<std::size_t> time = index_of(capture, is_vector ? "aiv_time" : "aicore_time");
    if (capture.chip() != "910B" || !time || !index_of(capture, prefix + "scalar_ratio")) return;
    const std::span events{is_vector ? capture.raw().vector_events : capture.raw().cube_events};
    for (const Pipe& pipe : pipes) {
        const std::string name = prefix + pipe.name;
        const std::size_t counter = std::find(events.begin(), events.end(), pipe.event) - events.begin();
        if (counter == events.size() || index_of(capture, name + "_ratio")) continue;
        omitted_.push_back(
            {is_vector, counter, *time, strings_.id_of(name + "_time"), strings_.id_of(name + "_ratio")});
    }
}

void Metrics::add(Task task, std::int64_t global_id) {
    const npupipe_task& raw = task.raw();
    if (raw.metrics == nullptr) return;
    for (const Column& column : columns_) {
        const double value = raw.metrics[column.index];
        if (std::isfinite(value)) rows_.add({global_id, column.name, value * column.scale});
    }
    if (raw.pmu == nullptr) return;
    for (const OmittedPipe& pipe : omitted_) {
        const npupipe_counters& counters = pipe.is_vector ? raw.pmu->vector : raw.pmu->cube;
        const double cycles = raw.metrics[pipe.time_index + 1];
        const double ratio = cycles == 0 ? 0 : static_cast<double>(counters.values[pipe.counter]) / cycles;
        rows_.add({global_id, pipe.time_name, raw.metrics[pipe.time_index] * ratio * ns_per_us});
        rows_.add({global_id, pipe.ratio_name, ratio});
    }
}

}  // namespace npupipe::sqlite
