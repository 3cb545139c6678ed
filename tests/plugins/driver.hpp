// Feeds records that a test made to one sink, as the engine would.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cctype>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/outlet.hpp"
#include "engine/plan.hpp"
#include "plugin/loader.hpp"
#include "table/table_layout.hpp"

namespace npupipe::test {

using Type = std::shared_ptr<const core::ComponentType>;

inline std::filesystem::path bundled(const std::string& name) { return NPUPIPE_BUNDLED_DIR "/" + name + ".so"; }
inline std::filesystem::path fixture(const std::string& name) { return NPUPIPE_FIXTURE_DIR "/" + name + ".so"; }
inline Type load(const std::filesystem::path& file) { return core::load_plugin(file).at(0); }

/// Matches a function that throws an error whose message has all these parts.
template <class... Part>
auto fails_with(const Part&... parts) {
    return testing::ThrowsMessage<std::runtime_error>(testing::AllOf(testing::HasSubstr(parts)...));
}

inline npupipe_cell cell(const npupipe_text* text) { return {NPUPIPE_CELL_TEXT, {.text = text}}; }
inline npupipe_cell integer(std::int64_t value) { return {NPUPIPE_CELL_INTEGER, {.integer = value}}; }
inline npupipe_cell real(double value) { return {NPUPIPE_CELL_REAL, {.real = value}}; }
inline npupipe_cell duration(std::int64_t ns) { return {NPUPIPE_CELL_DURATION, {.integer = ns}}; }
inline npupipe_cell instant(std::int64_t ns) { return {NPUPIPE_CELL_INSTANT, {.integer = ns}}; }

class Driver final : public core::Outlet {
public:
    /// Options past the given values have their defaults.
    Driver(Type type, std::vector<core::OptionValue> values) {
        while (values.size() < type->options.size()) {
            const npupipe_value& preset = type->options[values.size()]->preset;
            values.push_back({preset.integer, preset.real, preset.text == nullptr ? "" : preset.text});
        }
        if (!type->files.empty()) std::filesystem::create_directories(dir_ = values.front().text);
        const core::PlannedComponent planned{"sink", std::move(type), std::move(values)};
        actor_ = planned.with_options([&](const Options& options) { return planned.type->make(options, *this); });
    }

    /// A bundled sink that writes to a folder.
    Driver(const std::string& name, const std::filesystem::path& dir) : Driver{load(bundled(name)), {{.text = dir}}} {}

    const npupipe_text* text(std::string_view text) { return names_.intern(text); }

    /// A primary task on device 0 that has nothing optional.
    npupipe_task task(std::int64_t start_ns, std::int64_t end_ns) {
        return {.start_ns = start_ns,
                .end_ns = end_ns,
                .type = text("AI_CORE"),
                .flags = NPUPIPE_TASK_PRIMARY,
                .context = NPUPIPE_NONE,
                .thread = NPUPIPE_NONE,
                .model = NPUPIPE_NONE};
    }

    template <class Record>
    void send_all(const std::vector<Record>& records) {
        const core::BatchRef batch = pool_.make<Record>();
        for (const Record& record : records) batch->append(record);
        actor_->on_batch(batch);
    }

    template <class Record, class... More>
    void send(const Record& first, const More&... more) {
        send_all(std::vector<Record>{first, more...});
    }

    void send_table(const TableType& type, const std::vector<npupipe_cell>& cells) {
        const core::BatchRef batch = pool_.make<npupipe_table>();
        core::TableLayout{names_, type, {}}.write(*batch, cells);
        actor_->on_batch(batch);
    }

    /// Declares the columns by their headers, and by the cells of the first row.
    void send_table(std::string_view name, const std::vector<std::string>& headers,
                    const std::vector<npupipe_cell>& cells) {
        std::vector<const npupipe_text*> texts;
        std::vector<npupipe_column> columns;
        for (const std::string& header : headers) {
            const auto [stem, unit] = split_header(header);
            std::string id = std::string{stem} + (unit.empty() ? "" : "_");
            id += unit == "us" ? "ns" : unit == "%" ? "percent" : unit;
            for (char& each : id) each = each == ' ' ? '_' : static_cast<char>(std::tolower(each));
            texts.push_back(text(header));
            columns.push_back({.id = text(id)->data,
                               .header = texts.back()->data,
                               .unit = text(unit)->data,
                               .help = "",
                               .type = cells.empty() ? 0 : cells[columns.size()].type,
                               .precision = 3});
        }
        send(npupipe_table{text(name), texts.data(), cells.data(), static_cast<std::uint32_t>(columns.size()),
                           static_cast<std::uint32_t>(cells.size() / columns.size()), columns.data(), ""});
    }

    void flush() { actor_->on_flush(); }
    /// Gives the files their final names, as the engine does after a run that succeeded.
    void finish(npupipe_ending ending = NPUPIPE_ENDED) {
        actor_->finish(ending);
        if (ending != NPUPIPE_ENDED || dir_.empty()) return;
        for (const auto& file : std::vector<std::filesystem::path>(std::filesystem::directory_iterator{dir_}, {})) {
            if (file.extension() == ".partial") rename(file, dir_ / file.stem());
        }
    }

    /// Finishes, and returns what that wrote to standard output.
    std::string print(npupipe_ending ending = NPUPIPE_ENDED) {
        testing::internal::CaptureStdout();
        finish(ending);
        return testing::internal::GetCapturedStdout();
    }

    core::Account& account() override { return account_; }
    core::Names& names() override { return names_; }
    core::BatchPool& pool() override { return pool_; }
    bool is_read() const override { return false; }
    void emit(core::BatchRef /*batch*/) override { ADD_FAILURE() << "a sink emitted a batch"; }
    void advance(core::Watermark /*time*/) override {}
    void set_progress(std::uint64_t /*done*/, std::uint64_t /*total*/) override {}
    void cut_short() override {}
    void wake_after(std::chrono::nanoseconds /*delay*/) override {}
    std::function<void()> waker() override { return {}; }

private:
    std::filesystem::path dir_;
    core::Account account_;
    core::Names names_;
    core::BatchPool pool_;
    std::unique_ptr<core::Actor> actor_;
};

}  // namespace npupipe::test
