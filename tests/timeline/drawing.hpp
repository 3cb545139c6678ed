// A test that feeds made-up records to one of the two sinks, and reads the trace back.
#pragma once

#include "plugins/driver.hpp"
#include "support/files.hpp"
#include "timeline/trace.hpp"

namespace npupipe::test {

/// A present-day time, at which microseconds do not fit a double.
inline constexpr std::int64_t t0 = 1'782'114'242'842'466'761;

/// Times that these functions take and give count from t0.
class Drawing : public testing::TestWithParam<std::string> {
protected:
    npupipe_span span(std::string_view name, std::int64_t start_ns, std::int64_t end_ns,
                      std::string_view level = "scope") {
        return {t0 + start_ns, t0 + end_ns, ++last_id_, sink.text(name), sink.text(level), nullptr, 7, NPUPIPE_NONE};
    }

    npupipe_task task(std::string_view name, std::int64_t start_ns, std::int64_t end_ns) {
        npupipe_task made = sink.task(t0 + start_ns, t0 + end_ns);
        made.op_name = sink.text(name);
        return made;
    }

    static npupipe_task launched(npupipe_task task, std::int64_t launch_ns, std::uint64_t correlation_id = 0) {
        task.launch_ns = t0 + launch_ns;
        task.thread = 7;
        task.correlation_id = correlation_id;
        return task;
    }

    std::filesystem::path file() const { return dir / file_of(GetParam()); }

    Trace finish() {
        sink.finish();
        return read_trace(GetParam(), file());
    }

    /// Such as "Add 10-20".
    static std::string brief(const Drawn& slice) {
        return slice.name + ' ' + std::to_string(slice.start_ns - t0) + '-' + std::to_string(slice.end_ns - t0);
    }

    /// Such as "CANN (CPU): Thread 7: Add 10-20", for each slice.
    static std::vector<std::string> placed(const Trace& trace) {
        std::vector<std::string> lines;
        lines.reserve(trace.slices.size());
        for (const Drawn& slice : trace.slices) lines.push_back(slice.group + ": " + slice.track + ": " + brief(slice));
        return lines;
    }

    static std::vector<std::string> arrows(const Trace& trace) {
        std::vector<std::string> lines;
        lines.reserve(trace.arrows.size());
        for (const auto [from, to] : trace.arrows) {
            lines.push_back(brief(trace.slices[from]) + " > " + brief(trace.slices[to]));
        }
        return lines;
    }

    TempDir dir;
    Driver sink{GetParam(), dir.path()};

private:
    std::uint64_t last_id_ = 0;
};

}  // namespace npupipe::test
