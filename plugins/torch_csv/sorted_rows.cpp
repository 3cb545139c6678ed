#include "torch_csv/sorted_rows.hpp"

#include <algorithm>
#include <cstring>
#include <queue>
#include <tuple>

#include "output/digits.hpp"
#include "support/nearly_sorted.hpp"

namespace npupipe::torch_csv {

char* SortedRows::room(std::size_t size) {
    if (rows_.text().size() >= max_held_bytes) spill();
    return rows_.room(size);
}

void SortedRows::commit(std::int64_t key, const char* end) {
    const std::size_t offset = rows_.text().size();
    rows_.commit(end);
    held_.push_back({{key, rows_.text().size() - offset}, offset});
}

void SortedRows::sort_held() {
    sort_nearly_sorted(held_.begin(), held_.end(),
                       [](const Held& a, const Held& b) { return a.header.key < b.header.key; });
}

void SortedRows::spill() {
    if (held_.empty()) return;
    sort_held();
    std::vector<char> bytes(rows_.text().size() + held_.size() * sizeof(Header));
    char* out = bytes.data();
    for (const Held& row : held_) {
        std::memcpy(out, &row.header, sizeof(Header));
        out = output::write(out + sizeof(Header), rows_.text().substr(row.offset, row.header.size));
    }
    const std::uint64_t start = spilled_.append(bytes.data(), bytes.size());
    if (runs_.empty() || held_.front().header.key < last_key_) runs_.push_back({start, start});
    runs_.back().end += bytes.size();
    last_key_ = held_.back().header.key;
    held_.clear();
    rows_.clear();
}

std::string_view SortedRows::take(Run& run, std::size_t size) const {
    if (run.buffer.size() - run.used < size) {
        run.buffer.erase(run.buffer.begin(), run.buffer.begin() + static_cast<std::ptrdiff_t>(run.used));
        run.used = 0;
        constexpr std::size_t least_read = 1 << 10;
        const std::size_t share = std::max({size, max_held_bytes / runs_.size(), least_read});
        const std::size_t kept = run.buffer.size();
        const std::size_t more = std::min<std::uint64_t>(share, run.end - run.next);
        run.buffer.resize(kept + more);
        spilled_.read(run.next, run.buffer.data() + kept, more);
        run.next += more;
    }
    run.used += size;
    return {run.buffer.data() + run.used - size, size};
}

void SortedRows::merge(output::File& file) {
    using Head = std::tuple<std::int64_t, std::size_t, std::uint64_t>;  // key, run and size
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    const auto read_head = [&](std::size_t index) {
        Run& run = runs_[index];
        if (run.next == run.end && run.used == run.buffer.size()) return;
        Header header{};
        std::memcpy(&header, take(run, sizeof header).data(), sizeof header);
        heads.emplace(header.key, index, header.size);
    };
    for (std::size_t i = 0; i < runs_.size(); ++i) read_head(i);
    while (!heads.empty()) {
        const auto [key, index, size] = heads.top();
        heads.pop();
        file.append(take(runs_[index], size));
        read_head(index);
    }
}

void SortedRows::write_to(output::File& file) {
    if (runs_.empty()) {
        sort_held();
        for (const Held& row : held_) file.append(rows_.text().substr(row.offset, row.header.size));
        return;
    }
    spill();
    rows_ = {};
    merge(file);
    spilled_.clear();
}

}  // namespace npupipe::torch_csv
