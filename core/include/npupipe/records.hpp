// Thin C++ views of the records in plugin.h, which says what each field means and how long it lives.
// A view copies nothing. Absent text is empty, and `raw()` gives the C struct, where it is null.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>

namespace npupipe {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::sys_time<Duration>;

inline std::string_view to_string_view(const npupipe_text* text) {
    return text == nullptr ? "" : std::string_view{text->data, text->size};
}

namespace detail {

inline std::optional<std::uint32_t> unless_none(std::uint32_t id) {
    return id == NPUPIPE_NONE ? std::nullopt : std::optional{id};
}

template <class Record>
class View {
public:
    using Raw = Record;

    explicit View(const Raw& raw) : raw_{&raw} {}
    const Raw& raw() const { return *raw_; }

private:
    const Raw* raw_;
};

template <class Record>
class TimedView : public View<Record> {
public:
    using View<Record>::View;

    Instant start() const { return Instant{Duration{this->raw().start_ns}}; }
    Instant end() const { return Instant{Duration{this->raw().end_ns}}; }
    Duration duration() const { return end() - start(); }
};

}  // namespace detail

/// A run of records. It steps by their stride, so a sink still works when a later npupipe has longer records.
template <class Record>
class Batch {
    using Raw = typename Record::Raw;

public:
    class Iterator {
    public:
        using iterator_category = std::input_iterator_tag;
        using value_type = Record;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = Record;

        Iterator() = default;
        Iterator(const std::byte* at, std::size_t stride) : at_{at}, stride_{stride} {}

        Record operator*() const { return Record{*reinterpret_cast<const Raw*>(at_)}; }
        Iterator& operator++() {
            at_ += stride_;
            return *this;
        }
        Iterator operator++(int) {
            const Iterator before = *this;
            ++*this;
            return before;
        }
        bool operator==(const Iterator& other) const { return at_ == other.at_; }

    private:
        const std::byte* at_ = nullptr;
        std::size_t stride_ = 0;
    };

    explicit Batch(const npupipe_batch& batch) : Batch{batch.data, batch.count, batch.stride} {}
    Batch(const void* data, std::size_t size, std::size_t stride = sizeof(Raw))
        : data_{static_cast<const std::byte*>(data)}, size_{size}, stride_{stride} {}

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Record operator[](std::size_t index) const { return *at(index); }
    Iterator begin() const { return at(0); }
    Iterator end() const { return at(size_); }

private:
    Iterator at(std::size_t index) const { return {data_ + index * stride_, stride_}; }

    const std::byte* data_;
    std::size_t size_;
    std::size_t stride_;
};

/// One PMU column.
class Metric : public detail::View<npupipe_metric> {
public:
    using View::View;

    std::string_view name() const { return to_string_view(raw().name); }
};

/// What was profiled.
class Capture : public detail::View<npupipe_capture> {
public:
    using View::View;

    std::string_view chip() const { return to_string_view(raw().chip); }
    std::string_view form() const { return to_string_view(raw().form); }
    std::string_view filter() const { return to_string_view(raw().filter); }
    Instant start() const { return Instant{Duration{raw().start_ns}}; }
    std::uint32_t process() const { return raw().process; }
    std::optional<std::uint32_t> rank() const { return detail::unless_none(raw().rank); }
    std::uint32_t level() const { return raw().level; }
    bool has(npupipe_capture_flag flag) const { return (raw().flags & flag) != 0; }
    std::span<const std::uint32_t> devices() const { return {raw().devices, raw().device_count}; }
    Batch<Metric> metrics() const { return {raw().metrics, raw().metric_count}; }
};

/// An operator's input or output.
class Tensor : public detail::View<npupipe_tensor> {
public:
    using View::View;

    std::string_view data_type() const { return to_string_view(raw().data_type); }
    std::string_view format() const { return to_string_view(raw().format); }
    bool is_output() const { return raw().is_output != 0; }
    std::span<const std::uint32_t> shape() const { return {raw().shape, raw().rank}; }
};

/// One run of a task on a device.
class Task : public detail::TimedView<npupipe_task> {
public:
    using TimedView::TimedView;

    /// The operator's name, else the kernel's, else the type.
    std::string_view name() const { return to_string_view(raw_name()); }
    const npupipe_text* raw_name() const {
        if (!op_name().empty()) return raw().op_name;
        return kernel_name().empty() ? raw().type : raw().kernel_name;
    }
    std::string_view kernel_name() const { return to_string_view(raw().kernel_name); }
    std::string_view type() const { return to_string_view(raw().type); }
    std::string_view op_name() const { return to_string_view(raw().op_name); }
    std::string_view op_type() const { return to_string_view(raw().op_type); }

    bool has(npupipe_task_flag flag) const { return (raw().flags & flag) != 0; }
    std::uint32_t device() const { return raw().device; }
    std::uint32_t stream() const { return raw().stream; }
    std::uint32_t task_id() const { return raw().task_id; }
    std::optional<std::uint32_t> context() const { return detail::unless_none(raw().context); }
    std::optional<std::uint32_t> model() const { return detail::unless_none(raw().model); }
    std::optional<std::uint32_t> step() const {
        return detail::unless_none(raw().framework == nullptr ? NPUPIPE_NONE : raw().framework->step);
    }
    std::uint64_t correlation_id() const { return raw().correlation_id; }
    std::optional<Instant> launch() const {
        return raw().launch_ns == 0 ? std::nullopt : std::optional{Instant{Duration{raw().launch_ns}}};
    }
    /// Its times on the host's clock, which spans are on.
    Instant host_start() const { return start() - Duration{raw().clock_offset_ns}; }
    Instant host_end() const { return end() - Duration{raw().clock_offset_ns}; }
    Batch<Tensor> tensors() const { return {raw().tensors, raw().tensor_count}; }
};

/// A stretch of time on a host thread.
class Span : public detail::TimedView<npupipe_span> {
public:
    using TimedView::TimedView;

    std::string_view name() const { return to_string_view(raw().name); }
    std::string_view level() const { return to_string_view(raw().level); }
    std::string_view item() const { return to_string_view(raw().item); }
    std::uint32_t thread() const { return raw().thread; }
    std::optional<std::uint32_t> model() const { return detail::unless_none(raw().model); }
    std::uint64_t correlation_id() const { return raw().correlation_id; }
};

/// Of an npupipe_core_type: "AIV", "AIC", "AI-CPU", "HUB" or "OTHER".
inline std::string_view core_type_name(std::uint32_t type) {
    constexpr std::array names{"AIV", "AIC", "AI-CPU", "HUB"};
    return type < names.size() ? names[type] : "OTHER";
}

/// A leaf task inside a PyPTO operator.
class CoreTask : public detail::TimedView<npupipe_core_task> {
public:
    using TimedView::TimedView;

    bool has(npupipe_core_task_flag flag) const { return (raw().flags & flag) != 0; }
    std::uint32_t device() const { return raw().device; }
    std::optional<std::uint32_t> core() const { return detail::unless_none(raw().core); }
    std::string_view core_type() const { return core_type_name(raw().core_type); }
    std::uint32_t round() const { return raw().round; }
    std::uint32_t device_task() const { return raw().device_task; }
    std::uint32_t task_id() const { return raw().task_id; }
    std::optional<std::uint32_t> leaf() const { return detail::unless_none(raw().leaf); }
    std::uint64_t id() const { return raw().id; }
    std::span<const std::uint64_t> successors() const { return {raw().successors, raw().successor_count}; }
    std::span<const npupipe_sync> syncs() const { return {raw().syncs, raw().sync_count}; }
    Batch<Metric> metric_columns() const { return {raw().metric_columns, raw().metric_count}; }
};

/// Records that were lost or are in doubt.
class Loss : public detail::TimedView<npupipe_loss> {
public:
    using TimedView::TimedView;

    std::uint64_t count() const { return raw().count; }
    std::string_view reason() const { return to_string_view(raw().reason); }
    std::string_view summary() const { return to_string_view(raw().summary); }
    std::string_view advice() const { return to_string_view(raw().advice); }
    std::string_view detail() const { return to_string_view(raw().detail); }
    /// False if they are only in doubt.
    bool is_lost() const { return raw().severity == NPUPIPE_LOST; }
    std::optional<std::uint32_t> device() const { return npupipe::detail::unless_none(raw().device); }
};

/// The declaration of a table's column.
class Column : public detail::View<npupipe_column> {
public:
    using View::View;

    std::string_view id() const { return raw().id; }
    std::string_view header() const { return raw().header; }
    std::string_view unit() const { return raw().unit; }
    std::string_view help() const { return raw().help; }
    bool is_time() const { return raw().type == NPUPIPE_CELL_DURATION || raw().type == NPUPIPE_CELL_INSTANT; }

    /// Whether a cell of this column holds a value.
    bool is_known(const npupipe_cell& cell) const {
        if (cell.type == NPUPIPE_CELL_TEXT) return cell.value.text != nullptr;
        if (cell.type == NPUPIPE_CELL_REAL) return std::isfinite(cell.value.real);
        const bool is_none = (raw().flags & NPUPIPE_COLUMN_ZERO_IS_NONE) != 0 && cell.value.integer == 0;
        return cell.type != NPUPIPE_CELL_EMPTY && cell.type <= NPUPIPE_CELL_INSTANT && !is_none;
    }

    /// A cell's number in this column's unit, so a duration of 1500 ns is 1.5 in a column of "us". Nothing for text.
    std::optional<double> in_unit(const npupipe_cell& cell) const {
        if (!is_known(cell) || cell.type == NPUPIPE_CELL_TEXT) return std::nullopt;
        if (cell.type == NPUPIPE_CELL_REAL) return cell.value.real;
        return static_cast<double>(cell.value.integer) / (is_time() && unit() == "us" ? 1000 : 1);
    }
};

/// Rows of a table.
class Table : public detail::View<npupipe_table> {
public:
    using View::View;

    std::string_view name() const { return to_string_view(raw().name); }
    std::size_t column_count() const { return raw().column_count; }
    std::size_t row_count() const { return raw().row_count; }
    std::string_view help() const { return raw().help; }
    Column declared(std::size_t index) const { return Column{raw().declared[index]}; }
    /// A column's header.
    std::string_view column(std::size_t index) const { return to_string_view(raw().columns[index]); }
    std::span<const npupipe_cell> row(std::size_t index) const {
        return {raw().cells + index * column_count(), column_count()};
    }

    /// The place of the column that has this id.
    std::optional<std::size_t> find_id(std::string_view id) const {
        for (std::size_t i = 0; i < column_count(); ++i) {
            if (declared(i).id() == id) return i;
        }
        return std::nullopt;
    }

    /// A row's cell in the column that has this id. It is empty if there is no such column.
    npupipe_cell cell(std::size_t index, std::string_view id) const {
        const std::optional<std::size_t> place = find_id(id);
        return place ? row(index)[*place] : npupipe_cell{};
    }

    /// The place of the first column that has this header.
    std::optional<std::size_t> find_column(std::string_view header) const {
        for (std::size_t i = 0; i < column_count(); ++i) {
            if (column(i) == header) return i;
        }
        return std::nullopt;
    }
};

}  // namespace npupipe
