// The `chrome` sink: the timeline as trace-event JSON, one event a line.
#include <npupipe/sink.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "chrome/strings.hpp"
#include "chrome/times.hpp"
#include "output/file.hpp"
#include "output/json_writer.hpp"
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

class ChromeWriter final : public timeline::Writer {
public:
    explicit ChromeWriter(std::string_view dir) : path_{std::filesystem::path{dir} / "trace.json"} {
        file_.emplace(path_);
        file_->append(R"({"traceEvents":[)");
    }

    void describe(Capture capture) override {
        if (capture.raw().start_ns > 0) since_origin(capture.raw().start_ns);
        json_.literal(R"("chip":)", quote(capture.chip()));
        json_.id(R"("process":)", capture.raw().process);
        json_.id(R"("rank":)", capture.raw().rank);
        facts_ = json_.take();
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
        const std::int64_t end_ns = since_origin(slice.end_ns);
        json_.custom(separator(), max_times, [&](char* out) { return write_times(out, start_ns, end_ns); });
        put_place(R"("X")", slice.lane);
        json_.literal(R"("cat":)", strings_.quoted(slice.category));
        json_.literal(R"("name":)", strings_.quoted(slice.name));
        if (!slice.arguments.empty()) put_arguments(slice.arguments);
        end_event();

        for (std::uint32_t i = 0; i < slice.leaving.count; ++i) {
            put_flow(R"("s")", slice.lane, start_ns, slice.leaving.first + i);
        }
        for (const std::uint64_t arrow : slice.arriving) put_flow(R"("f","bp":"e")", slice.lane, start_ns, arrow);
    }

    void sample(const Lane& lane, const timeline::Heading& heading, std::int64_t time_ns, double value) override {
        begin_event(since_origin(time_ns));
        put_place(R"("C")", {.group = lane.group, .number = 0});
        json_.literal(R"("name":)", quote(heading.name));
        json_.open(R"("args":)", '{');
        put_real(quote(heading.unit) + ':', value);
        json_.close('}');
        end_event();
    }

    void flush() override { file_->flush(); }

    void finish(Ending /*ending*/) override {
        file_->append("\n],\n");
        if (least_ns_ < 0) move_origin_back();
        json_.string(R"("displayTimeUnit":)", "ns");
        json_.integer(R"("baseTimeNanoseconds":)", origin_ns_.value_or(0) + least_ns_);
        json_.literal(R"("otherData":)", '{' + facts_ + '}');
        end_event();
        file_->append("\n");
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

    /// What goes before an event.
    std::string_view separator() { return std::exchange(has_events_, true) ? ",\n" : "\n"; }

    void begin_event(std::int64_t time_ns) {
        json_.custom(separator(), max_times, [&](char* out) { return write_time(out, time_ns); });
    }

    void end_event() {
        json_.close('}');
        file_->append(json_.take());
    }

    void put_real(std::string_view key, double value) {
        json_.custom(key, output::max_real,
                     [&](char* out) { return output::drop_zero_decimals(output::write_three_decimals(out, value)); });
    }

    void put_place(std::string_view phase, const Lane& lane) {
        json_.literal(R"("ph":)", phase);
        json_.number(R"("pid":)", lane.group);
        json_.number(R"("tid":)", tid_of(lane));
    }

    void put_metadata(const Lane& lane, std::string_view name, std::string_view key, std::string_view json) {
        json_.open(separator(), '{');
        put_place(R"("M")", lane);
        json_.string(R"("name":)", name);
        json_.open(R"("args":)", '{');
        json_.literal(output::key_of(key), json);
        json_.close('}');
        end_event();
    }

    void put_arguments(std::span<const Argument> arguments) {
        json_.open(R"("args":)", '{');
        for (const Argument& argument : arguments) {
            // A key is a string and a colon.
            json_.open(strings_.quoted(argument.name), ':');
            switch (argument.type) {
                case Argument::Type::text:
                    json_.literal("", strings_.quoted(argument.text));
                    break;
                case Argument::Type::integer:
                    json_.integer("", argument.integer);
                    break;
                case Argument::Type::real:
                    put_real("", argument.real);
                    break;
            }
        }
        json_.close('}');
    }

    void put_flow(std::string_view phase, const Lane& lane, std::int64_t time_ns, std::uint64_t id) {
        std::string_view kind = R"("HostToDevice")";
        if (id >= timeline::first_operator_arrow) kind = R"("OperatorToDevice")";
        if (id >= timeline::first_dependency_arrow) kind = R"("Dependency")";
        begin_event(time_ns);
        put_place(phase, lane);
        json_.literal(R"("cat":)", kind);
        json_.literal(R"("name":)", kind);
        json_.number(R"("id":)", id);
        end_event();
    }

    std::filesystem::path path_;
    std::optional<output::File> file_;
    output::JsonWriter json_;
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

    explicit ChromeSink(const Options& options) : TimelineSink{std::make_unique<ChromeWriter>(options[dir]), options} {}
};

}  // namespace
}  // namespace npupipe::chrome

NPUPIPE_SINK(npupipe::chrome::ChromeSink, "chrome", npupipe::chrome::ChromeSink::dir)
