#include "tables/kernel_columns.hpp"

#include <algorithm>

namespace npupipe::imports {
namespace {

TimeColumn time_column(const CsvHeader& header, std::initializer_list<std::string_view> stems) {
    constexpr std::array<std::pair<std::string_view, int>, 4> units{{{"us", 3}, {"ns", 0}, {"ms", 6}, {"s", 9}}};
    for (const std::string_view stem : stems) {
        for (const auto& [unit, power] : units) {
            const std::size_t index = header.find({std::string{stem}.append(unit)});
            if (index != CsvHeader::absent) return {index, power};
        }
    }
    return {};
}

/// The vendor's spelling of a PMU column, or nothing for a column that somebody added.
std::string metric_header(std::string_view title) {
    std::string words;
    for (const char letter : in_lower_case(title)) {
        const bool is_in_word = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '%';
        if (is_in_word || (!words.empty() && words.back() != '_')) words += is_in_word ? letter : '_';
    }
    if (words.ends_with('_')) words.pop_back();
    constexpr std::array<std::string_view, 20> starts{
        "aic_",    "aiv_",   "aicore_", "cube_", "mac_", "vec_", "scalar_",  "mte",         "fixpipe", "icache_",
        "memory_", "total_", "l0",      "l1_",   "l2_",  "ub_",  "main_mem", "write_cache", "r0",      "r1_"};
    const auto begins = [&](std::string_view start) { return words.starts_with(start); };
    const bool is_as_written = words.find('_') != std::string::npos && title.find(' ') == std::string_view::npos;
    if (!is_as_written && !words.starts_with("0x") && std::none_of(starts.begin(), starts.end(), begins)) return "";

    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> units{
        {{"_us", "(us)"}, {"_%", "(%)"}, {"_gb_s", "(GB/s)"}, {"_kb", "(KB)"}}};
    for (const auto& [spelt, unit] : units) {
        if (words.ends_with(spelt)) return words.substr(0, words.size() - spelt.size()).append(unit);
    }
    return words;
}

}  // namespace

KernelColumns::KernelColumns(const CsvHeader& header)
    : step{header.find({"stepid"})},
      device{header.find({"deviceid"})},
      model{header.find({"modelid"})},
      task{header.find({"taskid"})},
      stream{header.find({"streamid"})},
      name{header.find({"opname", "name"})},
      type{header.find({"optype", "type"})},
      state{header.find({"opstate"})},
      core{header.find({"acceleratorcore", "tasktype"})},
      blocks{header.find({"blocknum", "blockdim"})},
      mix_blocks{header.find({"mixblocknum", "mixblockdim"})},
      hf32{header.find({"hf32eligible"})},
      context{header.find({"contextid"})},
      wait{time_column(header, {"taskwaittime", "waittime"}).index},
      start{time_column(header, {"taskstarttime", "starttime"})},
      duration{time_column(header, {"taskduration", "duration"})},
      tensors{header.find({"inputshapes"}),  header.find({"inputdatatypes"}),  header.find({"inputformats"}),
              header.find({"outputshapes"}), header.find({"outputdatatypes"}), header.find({"outputformats"})} {
    // Early releases name no unit here, and mean nanoseconds.
    if (start.index == CsvHeader::absent) start = {header.find({"taskstarttime"}), 0};

    std::vector<std::size_t> taken{step, device, model,      task, stream,  name, type,        state,
                                   core, blocks, mix_blocks, hf32, context, wait, start.index, duration.index};
    taken.insert(taken.end(), tensors.begin(), tensors.end());
    constexpr std::size_t max_metrics = 256;
    for (std::size_t i = 0; i < header.titles.size() && metrics.size() < max_metrics; ++i) {
        const std::string spelling = metric_header(header.titles[i]);
        if (spelling.empty() || std::count(taken.begin(), taken.end(), i) > 0) continue;
        if (std::count(metric_headers.begin(), metric_headers.end(), spelling) > 0) continue;
        metrics.push_back(i);
        metric_headers.push_back(spelling);
    }
}

std::size_t KernelColumns::known_count() const {
    const std::array usual{step, device, model, task,       stream,      name,          type,
                           core, blocks, wait,  tensors[0], start.index, duration.index};
    return usual.size() - std::count(usual.begin(), usual.end(), CsvHeader::absent);
}

}  // namespace npupipe::imports
