// Reads trace-event JSON as a viewer does, with times as doubles.
#include <boost/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "support/files.hpp"
#include "timeline/trace.hpp"

namespace npupipe::test {
namespace {

namespace json = boost::json;
using Thread = std::pair<std::int64_t, std::int64_t>;

std::string text_of(const json::value& value) { return std::string{value.as_string()}; }
Thread thread_of(const json::value& event) { return {event.at("pid").as_int64(), event.at("tid").as_int64()}; }

/// Boost.JSON does not always give the nearest double, as other readers do. So times are read again from the text.
class Numbers {
public:
    Numbers(const std::string& text, std::string key) : text_{text}, key_{std::move(key)} {}

    double next(const json::value& parsed) {
        at_ = text_.find(key_, at_) + key_.size();
        const double number = std::strtod(&text_[at_], nullptr);
        require(std::abs(number - parsed.to_number<double>()) <= number * 1e-12, "times are numbers, not negative");
        return number;
    }

private:
    const std::string& text_;
    std::string key_;
    std::size_t at_ = 0;
};

struct Timed {
    const json::value* event;
    double start;
    double end;
    char phase;
};

class Viewer {
public:
    explicit Viewer(std::int64_t origin_ns) : origin_ns_{origin_ns} {}

    void read_metadata(const json::value& event) {
        const std::string name = text_of(event.at("name"));
        const json::value& arguments = event.at("args");
        const Thread thread = thread_of(event);
        if (name == "process_name") {
            require(groups_.emplace(thread.first, text_of(arguments.at("name"))).second, "a process is named once");
        } else if (name == "process_labels") {
            groups_.at(thread.first) += " (" + text_of(arguments.at("labels")) + ")";
        } else if (name == "thread_name") {
            require(tracks_.emplace(thread, text_of(arguments.at("name"))).second, "a thread is named once");
        }
    }

    void apply(const Timed& timed) {
        const json::value& event = *timed.event;
        if (timed.phase == 'X') return add_slice(timed);
        if (timed.phase == 'C') {
            const json::key_value_pair& value = *event.at("args").as_object().begin();
            const std::string name = groups_.at(thread_of(event).first) + ": " + text_of(event.at("name")) + " [" +
                                     std::string{value.key()} + "]";
            trace.counters[name].emplace_back(ns_of(timed.start), value.value().to_number<double>());
            return;
        }
        const std::vector<Open>& stack = stacks_[thread_of(event)];
        require(!stack.empty() && stack.back().start == timed.start, "an arrow is at the start of a slice");
        const std::int64_t id = event.at("id").as_int64();
        require(id < (std::int64_t{1} << 53), "an id is exact as a double");
        if (timed.phase == 's') {
            require(used_arrows_.insert(id).second, "an arrow starts once");
            open_arrows[id] = stack.back().index;
            return;
        }
        require(timed.phase == 'f' && event.at("bp") == "e", "an event's phase is known");
        const auto start = open_arrows.extract(id);
        require(!start.empty(), "an arrow ends once, after it has started");
        trace.arrows.push_back({start.mapped(), stack.back().index});
    }

    Trace trace;
    std::map<std::int64_t, std::size_t> open_arrows;

private:
    struct Open {
        double start;
        double end;
        std::size_t index;
    };

    std::int64_t ns_of(double us) const { return origin_ns_ + std::llround(us * 1000); }

    void add_slice(const Timed& timed) {
        const json::value& event = *timed.event;
        const Thread thread = thread_of(event);
        std::vector<Open>& stack = stacks_[thread];
        while (!stack.empty() && stack.back().end <= timed.start) stack.pop_back();
        require(stack.empty() || timed.end <= stack.back().end, "no two slices on a track overlap in part");

        Drawn slice{groups_.at(thread.first),
                    tracks_.at(thread),
                    static_cast<std::uint64_t>(thread.first << 40 | thread.second),
                    text_of(event.at("cat")),
                    text_of(event.at("name")),
                    ns_of(timed.start),
                    ns_of(timed.end),
                    stack.size()};
        if (const json::value* arguments = event.as_object().if_contains("args")) {
            for (const json::key_value_pair& argument : arguments->as_object()) {
                const json::value& value = argument.value();
                slice.arguments[argument.key()] = value.is_string() ? Value{text_of(value)} : value.to_number<double>();
            }
        }
        stack.push_back({timed.start, timed.end, trace.slices.size()});
        trace.slices.push_back(std::move(slice));
    }

    std::int64_t origin_ns_;
    std::map<std::int64_t, std::string> groups_;
    std::map<Thread, std::string> tracks_;
    std::map<Thread, std::vector<Open>> stacks_;
    std::set<std::int64_t> used_arrows_;
};

}  // namespace

Trace read_chrome(const std::filesystem::path& file) {
    const std::string text = read_file(file);
    const json::value whole = json::parse(text);
    Viewer viewer{whole.at("baseTimeNanoseconds").as_int64()};
    Numbers starts{text, R"("ts":)"};
    Numbers durations{text, R"("dur":)"};
    std::vector<Timed> events;
    for (const json::value& event : whole.at("traceEvents").as_array()) {
        const char phase = event.at("ph").as_string().at(0);
        if (phase == 'M') {
            viewer.read_metadata(event);
        } else {
            const double start = starts.next(event.at("ts"));
            events.push_back({&event, start, phase == 'X' ? start + durations.next(event.at("dur")) : start, phase});
        }
    }
    // As Perfetto sorts them: of those that start together, the longer first.
    std::stable_sort(events.begin(), events.end(), [](const Timed& a, const Timed& b) {
        return std::tie(a.start, b.end) < std::tie(b.start, a.end);
    });
    for (const Timed& event : events) viewer.apply(event);
    require(viewer.open_arrows.empty(), "every arrow ends");
    return std::move(viewer.trace);
}

}  // namespace npupipe::test
