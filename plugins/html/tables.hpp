// Keeps the tables that the page shows, each cut down to its share of the file.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "html/shown_tables.hpp"
#include "html/step_groups.hpp"
#include "html/top_rows.hpp"

namespace npupipe::html {

class Tables {
public:
    static constexpr std::size_t max_header_bytes = 3'000;
    /// The rows of each table under "More tables", and all of those tables together.
    static constexpr std::size_t max_more_row_bytes = 15'000;
    static constexpr std::size_t max_more_bytes = 110'000;
    static constexpr std::size_t max_bytes(Subject subject) {
        constexpr std::size_t keys = 100;
        std::size_t sum = max_more_bytes;
        for (const ShownTable& table : shown_tables) {
            if (table.subject == subject || table.subject == Subject::any)
                sum += table.max_bytes + max_header_bytes + keys;
        }
        return sum;
    }

    /// Ignores a table that the page does not show. Throws if a table's columns change.
    void add(Table table);

    Subject subject() const { return subject_; }

    /// An object with each table of the subject that came, by name. One without a section has its `help` too.
    std::string json() const;
    /// See `StepGroups::json`.
    std::string step_groups() const;

private:
    /// How many rows of a device a table has had. With `whole_by`, it counts the pictures, and describes the last.
    struct Progress {
        std::int64_t count = 0;
        std::string cell;
        std::int64_t rank = 0;
    };

    struct Kept {
        ShownTable shown;  ///< its name is empty if it has no section
        std::string columns;
        TopRows rows;
        std::int64_t count = 0;
        std::map<std::int64_t, Progress> devices;
    };

    Kept& kept_of(Table table, const ShownTable& shown);
    void add_step(Table steps, std::size_t row);
    static std::int64_t rank_of(Kept& kept, Table table, std::size_t row);

    std::map<std::string, Kept, std::less<>> tables_;
    StepGroups steps_;
    /// By device and kind: how many of the first steps were kept, so that a rare kind has examples too.
    std::map<std::pair<std::int64_t, std::string>, int> examples_;
    Subject subject_ = Subject::profile;
};

}  // namespace npupipe::html
