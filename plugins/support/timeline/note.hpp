// A slice or a counter's value that is drawn later than it came, and so owns its text.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "timeline/layout.hpp"
#include "timeline/writer.hpp"

namespace npupipe::timeline {

struct Note {
    /// The fields that can be copied as bytes.
    struct Fixed {
        const TrackKind* kind = nullptr;
        std::uint32_t device = NPUPIPE_NONE;
        std::uint32_t number = NPUPIPE_NONE;
        Interval time{};
        bool is_on_device_clock = false;
        Text category;     ///< a literal
        double value = 0;  ///< of a counter
    };
    struct Detail {
        Argument argument;  ///< its name lasts for the whole run, and its text is `text`
        std::string text;
    };

    Fixed fixed;
    std::string label;  ///< of its track
    std::string name;   ///< or a counter's unit, if its kind does not tell that
    std::vector<Detail> details;
};

}  // namespace npupipe::timeline
