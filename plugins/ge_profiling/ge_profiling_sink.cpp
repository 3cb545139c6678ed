// The `ge_profiling` sink: spans as the text dump of the graph engine's host profiler, for the vendor's analyser.
#include <npupipe/sink.hpp>

#include <array>
#include <string>

#include "output/digits.hpp"
#include "output/folder.hpp"
#include "output/text_writer.hpp"
#include "support/characters.hpp"

namespace npupipe::ge_profiling {
namespace {

std::string name_field(std::string_view name) { return '[' + text::make_printable(name) + ']'; }

/// A reader finds the type after the last "] [", so the type must not hold one.
std::string type_field(std::string_view type) {
    return '[' + text::make_printable(type, type.find("] [") == std::string_view::npos ? "" : "[]") + ']';
}

/// A dump's header gives the number of its records, so they are held until the dump is complete.
class GeProfilingSink final : public Sink {
public:
    static constexpr const char* help = "Writes spans to ge_profiling.txt, as the graph engine's host profiler does.";
    static constexpr const char* output_files = "ge_profiling.txt";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};
    static constexpr auto dump_kib =
        Option{"dump_kib", 8192, "How much text it holds before it writes that out as one dump"}.between(1, 4 << 20);

    explicit GeProfilingSink(const Options& options)
        : folder_{options[dir]},
          file_{folder_.create("ge_profiling.txt")},
          dump_bytes_{static_cast<std::size_t>(options[dump_kib]) << 10} {}

    void on_spans(Batch<Span> spans) override {
        for (const Span span : spans) {
            describe(span);
            if (span.level() == "instant" || span.level() == "step") {
                add_record(span.raw().start_ns, "\n");
            } else {
                add_record(span.raw().start_ns, "Start\n");
                add_record(span.raw().end_ns, "End\n");
            }
            if (records_.size() >= dump_bytes_) write_dump();
        }
    }

    /// As the vendor's does, the header counts dropped records too. That is how a reader learns of them.
    void on_losses(Batch<Loss> losses) override {
        for (const Loss loss : losses) {
            const std::string_view reason = loss.reason();
            if (reason == "scope_dropped" || reason == "dump_backwards") count_ += 2 * loss.count();
            if (reason == "dump_overflow" || reason == "dump_record_missing" || reason == "dump_unpaired") {
                count_ += loss.count();
            }
        }
    }

    void flush() override {
        if (count_ > 0) write_dump();
        folder_.flush();
    }

    void finish(Ending /*ending*/) override {
        if (count_ > 0 || !has_dump_) write_dump();
        folder_.close();
    }

private:
    /// Works out what stands between the time and the event.
    void describe(Span span) {
        const npupipe_span& raw = span.raw();
        fields_.resize(2 * output::max_integer + output::TextWriter::room_for(raw.item) +
                       output::TextWriter::room_for(raw.name));
        char* out = output::write(fields_.data(), " ");
        out = output::write(output::write_unsigned(out, raw.thread), " ");
        out = span.level() == "model" ? output::write(out, "[Model]") : names_.write(out, raw.item);
        out = types_.write(output::write(out, " "), raw.name);
        fields_.resize(output::write(out, " ") - fields_.data());
    }

    void add_record(std::int64_t time_ns, std::string_view event) {
        std::array<char, output::max_integer> digits{};
        records_.append(digits.data(), times_.nanoseconds(digits.data(), time_ns)).append(fields_).append(event);
        ++count_;
    }

    void write_dump() {
        file_.append("ExecutorProfiler version: 2.0-SingleThread, dump start, records num: " + std::to_string(count_) +
                     '\n');
        file_.append(records_);
        file_.append("Profiling dump end\n");
        records_.clear();
        count_ = 0;
        has_dump_ = true;
    }

    output::Folder folder_;
    output::File& file_;
    std::size_t dump_bytes_;
    output::TextWriter names_{name_field, "[UnknownNodeName]"};
    output::TextWriter types_{type_field, "[]"};
    output::InstantWriter times_;
    std::string fields_;
    std::string records_;
    std::uint64_t count_ = 0;
    bool has_dump_ = false;
};

}  // namespace
}  // namespace npupipe::ge_profiling

NPUPIPE_SINK(npupipe::ge_profiling::GeProfilingSink, "ge_profiling", npupipe::ge_profiling::GeProfilingSink::dir,
             npupipe::ge_profiling::GeProfilingSink::dump_kib)
