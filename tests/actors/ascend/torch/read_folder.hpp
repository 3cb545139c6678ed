// Runs TorchLinks over a folder, as `correlate` does, and keeps a copy of all that it emits.
#pragma once

#include <npupipe/records.hpp>

#include <filesystem>
#include <optional>

#include "torch/torch_links.hpp"

namespace npupipe::actors::torch_bytes {

class ReadFolder final : private core::Outlet {
public:
    /// The name of a row of operator_details, and its six times in ns.
    using Row = std::pair<std::string, std::array<std::int64_t, 6>>;
    struct KeptSpan {
        npupipe_span span;
        npupipe_framework_detail detail;  ///< its pointers are stale
        std::optional<std::string> shapes;
        std::vector<std::uint64_t> launches;

        std::string name() const { return std::string{core::view(span.name)}; }
        std::string_view level() const { return core::view(span.level); }
    };

    explicit ReadFolder(core::Account& account) : account_{account} {}

    void read(const std::filesystem::path& folder) {
        capture.torch_folder = folder;
        TorchLinks links{capture, wants_rows, *this};
        links.add(calls);
        while (!links.link(*tasks)) ++pauses;
        while (!links.drain()) ++pauses;
        links.finish();
    }

    std::vector<KeptSpan> spans_at(std::string_view level) const {
        std::vector<KeptSpan> found;
        std::copy_if(spans.begin(), spans.end(), std::back_inserter(found),
                     [&](const KeptSpan& kept) { return kept.level() == level; });
        return found;
    }

    // What it is given. One tick is one nanosecond.
    core::Names words;
    core::BatchPool batches;
    CaptureInfo capture{.devices = {{.id = 0}}};
    core::BatchRef tasks = batches.make<TickTask>();
    std::vector<TickSpan> calls;
    bool wants_rows = true;
    bool wants_spans = true;

    std::vector<Row> rows;
    std::vector<KeptSpan> spans;
    std::vector<TorchMemoryUse> uses;
    std::vector<TorchAllocation> allocations;
    std::vector<TorchUserRange> user_ranges;
    std::size_t pauses = 0;

private:
    template <class Record>
    static void keep(core::Batch& batch, std::vector<Record>& kept) {
        for (const Record& record : records_of<Record>(batch)) kept.push_back(record);
    }

    void emit(core::BatchRef batch) override {
        keep(*batch, uses);
        keep(*batch, allocations);
        keep(*batch, user_ranges);
        for (const npupipe_span& span : spans_of(*batch)) {
            const npupipe_framework_detail& detail = *span.detail;
            spans.push_back({span, detail, std::nullopt, {detail.launches, detail.launches + detail.launch_count}});
            if (detail.input_shapes != nullptr) spans.back().shapes = core::view(detail.input_shapes);
        }
        for (const npupipe_table& table : records_of<npupipe_table>(*batch)) {
            for (std::size_t i = 0; i < table.row_count; ++i) {
                const std::span<const npupipe_cell> cells = Table{table}.row(i);
                Row& row = rows.emplace_back(Row{std::string{core::view(cells[0].value.text)}, {}});
                for (std::size_t k = 0; k < row.second.size(); ++k) row.second[k] = cells[3 + k].value.integer;
            }
        }
    }
    core::Account& account() override { return account_; }
    core::Names& names() override { return words; }
    core::BatchPool& pool() override { return batches; }
    bool is_read() const override { return true; }
    bool is_wanted(npupipe_kind /*kind*/) const override { return wants_spans; }
    void advance(core::Watermark /*time*/) override {}
    void set_progress(std::uint64_t /*done*/, std::uint64_t /*total*/) override {}
    void cut_short() override {}
    void wake_after(std::chrono::nanoseconds /*delay*/) override {}
    std::function<void()> waker() override { return {}; }

    core::Account& account_;
};

}  // namespace npupipe::actors::torch_bytes
