// msprof_tx: the application's marks and ranges, with their times on the host and on the device.
#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto msprof_tx_table =
    declare_table("msprof_tx", "A row for each mark or range of the application's.", column::device.when_empty("host"),
                  column::integer("pid", "pid", "The process"), column::integer("tid", "tid", "The thread"),
                  column::integer("category", "category", "The category that msproftx was given"),
                  column::text("event_type", "event_type", "marker, push/pop, start/end or marker_ex"),
                  column::integer("payload_type", "payload_type", "The type of msproftx's payload"),
                  column::integer("payload_value", "payload_value", "That payload"),
                  column::instant("start_time_ns", "Start_time(us)", "When it began on the host"),
                  column::instant("end_time_ns", "End_time(us)", "When it ended on the host"),
                  column::integer("message_type", "message_type", "The type of msproftx's message"),
                  column::text("message", "message", "The application's text"),
                  column::text("domain", "domain", "The domain that mstx was given"),
                  column::instant("device_start_time_ns", "Device Start_time(us)",
                                  "When its stream reached its start, if it named a stream"),
                  column::instant("device_end_time_ns", "Device End_time(us)", "When its stream reached its end"));

constexpr auto stream_marks_table =
    declare_table("stream_marks", "A row for each mark or range of the application's that named a stream.",
                  column::device, column::integer("stream_id", "Stream ID", "The stream"),
                  column::text("message", "Message", "The application's text"),
                  column::instant("host_start_ns", "Host Start(us)", "When it began on the host, as in msprof_tx"),
                  column::instant("start_ns", "Start(us)", "When the stream reached its start"),
                  column::instant("end_ns", "End(us)", "When the stream reached its end"),
                  column::integer("task_id", "Task ID", "The task that marked its start"),
                  column::integer("model_id", "Model ID", "The model that it is in, or 4294967295 for none"));

std::string event_name(std::uint32_t type) {
    constexpr std::array names{"marker", "push/pop", "start/end", "marker_ex"};
    return type < names.size() ? names[type] : std::to_string(type);
}

class MsprofTx final : public Analysis {
public:
    /// How many messages wait for their marks on a device, and how many of those for their message.
    static constexpr std::size_t max_waiting = 4096;
    static constexpr std::size_t max_segments = 1024;

    explicit MsprofTx(AnalysisContext& context)
        : account_{context.account},
          rows_{context.names, msprof_tx_table},
          stream_rows_{context.names, stream_marks_table} {}

    void on_records(core::Batch& batch) override {
        for (const TxMessage& message : records_of<TxMessage>(batch)) add(message);
        for (const DeviceMark& mark : records_of<DeviceMark>(batch)) {
            if (mark.what == Mark::message) add(mark);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        while (is_last && !messages_.empty()) add_first_row();
        if (is_last) account_.note(core::reason::mark_unpaired, on_device_.size());
        rows_.write(tables, is_last);
        stream_rows_.write(tables, is_last);
    }

private:
    struct Message {
        TxMessage first;
        std::map<std::uint16_t, std::string> segments;
    };
    struct OnDevice {
        Stamp start;
        std::uint32_t stream;
        std::uint32_t task_id;
        std::uint32_t model;
        std::int64_t end_ns;
    };

    void add(const TxMessage& record) {
        const bool is_mstx = record.domain != nullptr;
        const auto known = is_mstx ? by_mark_.find(record.mark) : by_mark_.end();
        Message& message = known != by_mark_.end() ? *known->second : messages_.emplace_back(Message{record});
        if (is_mstx) by_mark_[record.mark] = &message;
        if (record.segment < message.first.segment) message.first = record;
        if (message.segments.size() == max_segments) return account_.note(core::reason::name_limit);
        message.segments[record.segment].assign(record.text.begin(),
                                                std::find(record.text.begin(), record.text.end(), 0));
        if (messages_.size() > max_waiting) add_first_row();
    }

    void add(const DeviceMark& mark) {
        const OnDevice first{mark.at, mark.stream, mark.task_id, static_cast<std::uint32_t>(mark.model)};
        on_device_.try_emplace(mark.index, first).first->second.end_ns = mark.at.time_ns;
        if (on_device_.size() <= 2 * max_waiting) return;
        on_device_.erase(on_device_.begin());  // ids rise, so the oldest
        account_.note(core::reason::mark_unpaired);
    }

    void add_first_row() {
        const TxMessage& first = messages_.front().first;
        const bool is_mstx = first.domain != nullptr;
        if (is_mstx) by_mark_.erase(first.mark);
        std::string text;
        for (const auto& [number, segment] : messages_.front().segments) text += segment;

        // Of the old interface's, only the extended marker has an id.
        constexpr std::uint32_t marker_ex = 3;
        const bool has_id = is_mstx || first.event_type == marker_ex;
        const auto device = on_device_.extract(has_id ? first.mark : UINT64_MAX);
        if (!first.at.is_hidden && (device.empty() || !device.mapped().start.is_hidden))
            add_rows(first, text, device.empty() ? nullptr : &device.mapped());
        messages_.pop_front();
    }

    void add_rows(const TxMessage& first, const std::string& text, const OnDevice* device) {
        const auto old = [&](std::int64_t value) {
            return first.domain != nullptr ? npupipe_cell{} : cell::integer(value);
        };
        Row& row = rows_.add(first.at.time_ns);
        row << (device == nullptr ? npupipe_cell{} : cell::integer(device->start.device));
        row << cell::integer(first.process) << cell::integer(first.thread) << old(first.category)
            << event_name(first.event_type) << old(first.payload_type) << old(static_cast<std::int64_t>(first.payload))
            << cell::instant(first.at.time_ns) << cell::instant(first.end_ns) << old(first.message_type) << text
            << cell::text(first.domain);
        if (device == nullptr) return;
        row << cell::instant(device->start.time_ns) << cell::instant(device->end_ns);
        add_stream_row(*device, text, first.at.time_ns);
    }

    void add_stream_row(const OnDevice& range, const std::string& text, std::int64_t host_start_ns) {
        Row& row = stream_rows_.add(range.start.time_ns, range.start.device);
        row << cell::integer(range.start.device) << cell::integer(range.stream) << text << cell::instant(host_start_ns)
            << cell::instant(range.start.time_ns) << cell::instant(range.end_ns) << cell::integer(range.task_id)
            << cell::integer(range.model);
    }

    core::Account& account_;
    std::deque<Message> messages_;
    std::map<std::uint64_t, Message*> by_mark_;
    std::map<std::uint64_t, OnDevice> on_device_;
    RowWindow rows_;
    RowWindow stream_rows_;
};

}  // namespace

AnalysisType msprof_tx_analysis() {
    return {.name = "msprof_tx",
            .tables = {msprof_tx_table, stream_marks_table},
            .needs = need::records,
            .make = make_analysis<MsprofTx>,
            .is_vendors = true};
}

}  // namespace npupipe::actors
