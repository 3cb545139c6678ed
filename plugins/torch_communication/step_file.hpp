// The frame that both files share: {"step1": {"p2p": {...}, "collective": {...}}, ...}.
#pragma once

#include <npupipe/plugin.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "cells/cells.hpp"
#include "output/folder.hpp"
#include "output/json_writer.hpp"

namespace npupipe::torch_communication {

/// Gathers the latest steps, and writes the earlier ones. A `Section` holds one kind of operator of one step, and has
/// `write(output::File&)` for its members.
template <class Section>
class StepFile {
public:
    /// More than the analysis keeps open.
    static constexpr std::size_t open_steps = 80;

    /// The file is made when there is something to write.
    StepFile(output::Folder& folder, const char* name) : folder_{folder}, name_{name} {}

    Section& section(const npupipe_cell& step, const npupipe_cell& kind) {
        const std::int64_t number = cells::is_empty(step) ? no_step : step.value.integer;
        if (!written_.empty() && number <= written_.back())
            throw std::runtime_error("the operators of step " + std::to_string(number) + " came after it was written");
        if (open_.size() > open_steps && open_.begin()->first < number) write_first();
        return open_[number][cells::text_of(kind) == "p2p" ? 0 : 1];
    }

    /// `steps` are all that the profile has, in order. Like torch_npu, it leaves out operators that are in none of
    /// them.
    void finish(const std::vector<std::int64_t>& steps, bool lists_empty_steps) {
        if (!steps.empty()) open_.erase(no_step);
        while (!open_.empty()) write_first();
        if (file_ == nullptr) return;
        for (const std::int64_t step : steps) {
            if (lists_empty_steps && !std::binary_search(written_.begin(), written_.end(), step)) write(step, {});
        }
        file_->append("}");
    }

private:
    static constexpr std::int64_t no_step = INT64_MAX;

    void write_first() {
        const auto first = open_.extract(open_.begin());
        write(first.key(), first.mapped());
        written_.push_back(first.key());
    }

    void write(std::int64_t step, const std::array<Section, 2>& sections) {
        const bool is_first = file_ == nullptr;
        if (is_first) file_ = &folder_.create(name_);
        file_->append(is_first ? "{\"step" : ",\n\"step");
        if (step != no_step) file_->append(std::to_string(step));
        file_->append(R"(":{"p2p":{)");
        sections[0].write(*file_);
        file_->append(R"(},"collective":{)");
        sections[1].write(*file_);
        file_->append("}}");
    }

    output::Folder& folder_;
    const char* name_;
    output::File* file_ = nullptr;
    std::map<std::int64_t, std::array<Section, 2>> open_;
    std::vector<std::int64_t> written_;
};

inline double millions(std::int64_t count) { return static_cast<double>(count) / 1e6; }

/// Writes bytes as MB, or ns as ms.
inline void write_millions(output::JsonWriter& json, std::string_view key, std::int64_t count) {
    count == 0 ? json.literal(key, "0") : json.real(key, millions(count));
}

}  // namespace npupipe::torch_communication
