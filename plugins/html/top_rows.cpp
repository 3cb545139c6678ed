#include "html/top_rows.hpp"

#include <utility>

#include "output/json_writer.hpp"

namespace npupipe::html {

void TopRows::keep(Place place, std::string row) {
    bytes_ += row.size() + 1;
    rows_.emplace(place, std::move(row));
    while (bytes_ > max_bytes_) {
        const auto least = rows_.extract(rows_.begin());
        bytes_ -= least.mapped().size() + 1;
        best_left_out_ = least.key();
    }
}

std::string TopRows::json(Ties ties) const {
    std::map<std::int64_t, const std::string*> by_number;
    for (const auto& [place, row] : rows_) {
        const bool is_tied = best_left_out_ && place.first == best_left_out_->first;
        if (!is_tied || ties == Ties::earliest) by_number.emplace(-place.second, &row);
    }
    output::JsonWriter json;
    json.open("", '[');
    for (const auto& [number, row] : by_number) json.literal("", *row);
    json.close(']');
    return std::string{json.take()};
}

}  // namespace npupipe::html
