// A pipeline that records the test's own scopes, and a sink that keeps its spans.
#pragma once

#include <npupipe/npupipe.hpp>
#include <npupipe/scopes.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace npupipe::test {

struct KeptSpan {
    std::string name;
    std::string level;
    std::string item;
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint32_t thread;
    std::uint64_t correlation_id;
};

/// Read it only after a flush or the end of the run.
struct SpanKeeper : Sink {
    std::vector<KeptSpan> spans;

    void on_spans(Batch<Span> batch) override {
        for (const Span span : batch) {
            spans.push_back({std::string{span.name()}, std::string{span.level()}, std::string{span.item()},
                             span.raw().start_ns, span.raw().end_ns, span.thread(), span.correlation_id()});
        }
    }
};

/// It lacks only a sink that reads "scopes".
inline Config recording(const Settings& settings = {}) {
    return Config{}.add_source("scopes", "host_scopes", settings);
}

inline Report stop_and_wait(Pipeline& pipeline) {
    pipeline.stop(std::chrono::minutes{5});
    return pipeline.wait();
}

/// Threads record from its construction, but nothing empties their buffers before the pipeline starts.
struct Recorded {
    explicit Recorded(const Settings& settings = {})
        : pipeline{recording(settings).add_sink("keep", kept, {"scopes"}), 2} {}

    Report finish() { return stop_and_wait(pipeline); }

    std::shared_ptr<SpanKeeper> kept = std::make_shared<SpanKeeper>();
    std::vector<KeptSpan>& spans = kept->spans;
    Pipeline pipeline;
};

}  // namespace npupipe::test
