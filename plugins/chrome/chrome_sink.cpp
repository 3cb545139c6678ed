// The `chrome` sink: the timeline as trace-event JSON, one event a line.
#include <npupipe/sink.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "chrome/strings.hpp"
#include "chrome/times.hpp"
#include "output/digits.hpp"
#include "output/file.hpp"
#include "timeline/timeline_sink.hpp"

namespace npupipe::chrome {
namespace {

using timeline::Argument;
using timeline::Lane;
using timeline::Slice;

/// A thread or stream keeps its own number, as in the vendor's timeline. Other lanes get numbers above all of those.
std::uint64_t tid_of(const Lane& lane) {
    constexpr std::uint32_t first_made_up = 1'000'000'000;
    return lane.number < first_made_up ? lane.number : first_made_up + lane.id;
}

class JsonWriter final : public timeline::Writer {
public:
    explicit JsonWriter(std::string_view dir) : path_{std::filesystem::path{dir} / "trace.json"} {
        file_.emplace(path_);
        put(R"({"traceEvents":[)");
    }

    void describe(Capture capture) override {
        if (capture.raw().start_ns > 0) since_origin(capture.raw().start_ns);
        facts_ = R"("chip":)" + quote(capture.chip());
        if (capture.process() != NPUPIPE_NONE) facts_ += R"(,"process":)" + std::to_string(capture.process());
        if (capture.rank()) facts_ += R"(,"rank":)" + std::to_string(*capture.rank());
    }

    void declare(const timeline::Group& group) override {
        const Lane whole{.group = group.id, .number = 0};
        put_metadata(whole, "process_name", "name", quote(group.name));
        if (!group.place.empty()) put_metadata(whole, "process_labels", "labels", quote(group.place));
        put_metadata(whole, "process_sort_index", "sort_index", std::to_string(group.order));
    }

    void declare(const Lane& lane, const timeline::Heading& heading) override {
        if (!heading.unit.empty()) return;  // a counter is known by its process and name
        put_metadata(lane, "thread_name", "name", quote(heading.name));
        put_metadata(lane, "thread_sort_index", "sort_index", std::to_string(heading.order));
    }

    // An instant is a slice without length too, since an arrow can leave only a slice.
    [[gnu::flatten]] void write(const Slice& slice) override {
        const std::int64_t start_ns = since_origin(slice.start_ns);
        begin_event();
        file_->commit(write_times(file_->room(max_times), start_ns, since_origin(slice.end_ns)));
        put(R"(,"ph":"X")");
        put_lane(slice.lane);
        put(R"(,"cat":)");
        put(strings_.quoted(slice.category));
        put(R"(,"name":)");
        put(strings_.quoted(slice.name));
        if (!slice.arguments.empty()) put_arguments(slice.arguments);
        put("}");

        for (std::uint32_t i = 0; i < slice.leaving.count; ++i) {
            put_flow(R"(,"ph":"s")", slice.lane, start_ns, slice.leaving.first + i);
        }
        for (const std::uint64_t arrow : slice.arriving) put_flow(R"(,"ph":"f","bp":"e")", slice.lane, start_ns, arrow);
    }

    void sample(const Lane& lane, const timeline::Heading& heading, std::int64_t time_ns, double value) override {
        begin_event();
        file_->commit(write_time(file_->room(max_times), since_origin(time_ns)));
        put(R"(,"ph":"C")");
        put_lane({.group = lane.group, .number = 0});
        put(R"(,"name":)");
        put(quote(heading.name));
        put(R"(,"args":{)");
        put(quote(heading.unit));
        put(":");
        put_real(value);
        put("}}");
    }

    void flush() override { file_->flush(); }

    void finish(Ending /*ending*/) override {
        put("\n],\n");
        if (least_ns_ < 0) move_origin_back();
        put(R"("displayTimeUnit":"ns","baseTimeNanoseconds":)" + std::to_string(origin_ns_.value_or(0) + least_ns_));
        put(R"(,"otherData":{)" + facts_ + "}}\n");
        file_->close();
    }

private:
    /// The origin is the first time that comes: the capture's start, if there is one.
    std::int64_t since_origin(std::int64_t time_ns) {
        if (!origin_ns_) origin_ns_ = time_ns;
        least_ns_ = std::min(least_ns_, time_ns - *origin_ns_);
        return time_ns - *origin_ns_;
    }

    /// Perfetto drops events at negative times, and the earliest may well come last, as an outermost scope does.
    void move_origin_back() {
        const std::string partial = path_.string() + ".partial";
        file_->close();
        std::ifstream written{partial, std::ios::binary};
        file_.emplace(path_);  // which unlinks the one that is being read
        copy_shifted(written, *file_, -least_ns_);
        if (!written.eof()) throw std::runtime_error("cannot read " + partial + " again");
    }

    void put(std::string_view text) { file_->commit(output::write(file_->room(text.size()), text)); }
    void put_unsigned(std::uint64_t value) {
        file_->commit(output::write_unsigned(file_->room(output::max_integer), value));
    }
    void put_real(double value) {
        file_->commit(output::drop_zero_decimals(output::write_three_decimals(file_->room(output::max_real), value)));
    }

    void begin_event() {
        if (has_events_) put(",");
        put("\n");
        has_events_ = true;
    }

    void put_lane(const Lane& lane) {
        put(R"(,"pid":)");
        put_unsigned(lane.group);
        put(R"(,"tid":)");
        put_unsigned(tid_of(lane));
    }

    void put_metadata(const Lane& lane, const std::string& name, const std::string& key, const std::string& json) {
        begin_event();
        put(R"({"ph":"M")");
        put_lane(lane);
        put(R"(,"name":")" + name + R"(","args":{")" + key + R"(":)" + json + "}}");
    }

    void put_arguments(std::span<const Argument> arguments) {
        put(R"(,"args":{)");
        for (const Argument& argument : arguments) {
            if (&argument != arguments.data()) put(",");
            put(strings_.quoted(argument.name));
            put(":");
            switch (argument.type) {
                case Argument::Type::text:
                    put(strings_.quoted(argument.text));
                    break;
                case Argument::Type::integer:
                    file_->commit(output::write_signed(file_->room(output::max_integer), argument.integer));
                    break;
                case Argument::Type::real:
                    put_real(argument.real);
                    break;
            }
        }
        put("}");
    }

    void put_flow(std::string_view phase, const Lane& lane, std::int64_t time_ns, std::uint64_t id) {
        begin_event();
        file_->commit(write_time(file_->room(max_times), time_ns));
        put(phase);
        put_lane(lane);
        put(id < timeline::first_dependency_arrow ? R"(,"cat":"HostToDevice","name":"HostToDevice","id":)"
                                                  : R"(,"cat":"Dependency","name":"Dependency","id":)");
        put_unsigned(id);
        put("}");
    }

    std::filesystem::path path_;
    std::optional<output::File> file_;
    Strings strings_;
    std::string facts_;
    bool has_events_ = false;
    std::optional<std::int64_t> origin_ns_;
    std::int64_t least_ns_ = 0;  ///< since the origin
};

class ChromeSink final : public timeline::TimelineSink {
public:
    static constexpr const char* help = "Writes the timeline to trace.json, as Chrome's trace events.";
    static constexpr const char* output_files = "trace.json";

    explicit ChromeSink(const Options& options) : TimelineSink{std::make_unique<JsonWriter>(options[dir]), options} {}
};

}  // namespace
}  // namespace npupipe::chrome

NPUPIPE_SINK(npupipe::chrome::ChromeSink, "chrome", npupipe::chrome::ChromeSink::dir)
