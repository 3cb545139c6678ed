// Runs analyses on made-up records, with no engine.
#pragma once

#include <npupipe/records.hpp>

#include "host/host.hpp"
#include "host/registry.hpp"

namespace npupipe::actors {

class Hosted {
public:
    explicit Hosted(std::vector<AnalysisType> types, std::uint32_t flags = 0)
        : Hosted{std::move(types), npupipe_capture{.flags = flags}, {}} {}
    Hosted(std::vector<AnalysisType> types, const npupipe_capture& capture, const SharedValues& settings)
        : host_{std::move(types), names, pool_, {account, account}, settings} {
        add(CaptureRecord{capture});
    }
    explicit Hosted(std::string_view analysis, std::uint32_t flags = 0)
        : Hosted{chosen_analyses([&](std::string_view name) { return name == analysis; }), flags} {}

    template <class Record>
    void add_all(const std::vector<Record>& records) {
        const core::BatchRef batch = pool_.make<Record>();
        for (const Record& record : records) batch->append(record);
        if (const core::BatchRef delivery = host_.deliver(batch)) run(*delivery);
    }
    template <class Record>
    void add(const Record& record) {
        add_all(std::vector{record});
    }

    /// A computing kernel. Times are in µs.
    npupipe_task kernel(const char* name, std::int64_t start, std::int64_t end, std::int64_t launch = 1) {
        return {.start_ns = 1000 * start,
                .end_ns = 1000 * end,
                .launch_ns = 1000 * launch,
                .type = names.intern("AI_CORE"),
                .op_name = names.intern(name),
                .flags = NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_OPERATOR};
    }

    /// The first call ends the run.
    std::span<const npupipe_table> tables() {
        while (!has_ended_) run(*host_.deliver_rest(Delivery::Event::end));
        while (host_.write_rest(*tables_)) continue;
        return tables_->records<npupipe_table>();
    }

    /// The cells of a column, as integers. Times are in ns.
    std::vector<std::int64_t> integers(std::string_view table, std::string_view id) {
        return column(table, id, [](const npupipe_cell& cell) { return cell.value.integer; });
    }
    std::vector<std::string> texts(std::string_view table, std::string_view id) {
        return column(table, id, [](const npupipe_cell& cell) { return std::string{to_string_view(cell.value.text)}; });
    }
    template <class Read>
    std::vector<std::invoke_result_t<Read, npupipe_cell>> column(std::string_view name, std::string_view id,
                                                                 Read read) {
        std::vector<std::invoke_result_t<Read, npupipe_cell>> values;
        for (const npupipe_table& raw : tables()) {
            const Table table{raw};
            for (std::size_t row = 0; table.name() == name && row < table.row_count(); ++row)
                values.push_back(read(table.cell(row, id)));
        }
        return values;
    }

    core::Names names;
    core::Account account;

private:
    void run(core::Batch& batch) {
        const Delivery& delivery = batch.records<Delivery>().front();
        for (std::size_t stage = 0; stage < stage_names.size(); ++stage)
            host_.run(static_cast<Stage>(stage), delivery, *tables_);
        has_ended_ = delivery.event == Delivery::Event::end;
    }

    core::BatchPool pool_;
    AnalysisHost host_;
    core::BatchRef tables_ = pool_.make<npupipe_table>();
    bool has_ended_ = false;
};

}  // namespace npupipe::actors
