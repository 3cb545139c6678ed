#include "sources/ge_dump.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "engine/outlet.hpp"
#include "scopes/dump_parser.hpp"
#include "scopes/vocabulary.hpp"

namespace npupipe::actors {
namespace {

constexpr Option path{"path", required<std::string_view>, "A ge_profiling_<pid>.txt, or a log that holds dumps"};
constexpr auto dump =
    Option{"dump", -1, "Which of the file's dumps to read, from 0; -1 for all"}.between(-1, INT32_MAX);

constexpr std::size_t chunk_bytes = 256 << 10;

class GeDump final : public core::Actor, private DumpParser::Listener {
public:
    GeDump(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          path_{options[path]},
          parser_{*this, options[dump] < 0 ? std::nullopt : std::optional<std::uint64_t>{options[dump]}} {
        open();
        // So that the wrong file is refused before any output is touched.
        const std::uint64_t needed = std::max<std::int64_t>(options[dump], 0) + 1;
        while (!has_ended_ && parser_.dump_count() < needed) read();
        if (parser_.dump_count() == 0) {
            refuse(
                "not a GE dump: no line is like "
                "'ExecutorProfiler version: 2.0-SingleThread, dump start, records num: 8'");
        }
        if (parser_.dump_count() < needed) {
            refuse(fmt::format("has no dump {}; its last is dump {}", options[dump], parser_.dump_count() - 1));
        }
    }

    core::Work work() override {
        if (spans_->size() == 0 && !has_ended_) read();
        outlet_.account().created += spans_->size();
        outlet_.emit(std::exchange(spans_, outlet_.pool().make<npupipe_span>()));
        outlet_.set_progress(bytes_read_, total_bytes_);
        outlet_.advance(std::min(latest_ns_, core::end_of_time / 2));  // only the end may carry the end of time
        return has_ended_ ? core::Work::done : core::Work::more;
    }

    void on_stop() override {
        if (!std::exchange(has_ended_, true)) outlet_.cut_short();
    }

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    [[noreturn]] void refuse(std::string_view cause) const {
        throw std::runtime_error(fmt::format("{}: {}", path_, cause));
    }

    void open() {
        std::error_code error;
        const bool is_file = std::filesystem::is_regular_file(path_, error);
        if (is_file) total_bytes_ = std::filesystem::file_size(path_, error);
        if (error) refuse(error.message());
        if (!is_file) refuse("not a regular file. Give a file that holds a GE dump");
        file_.reset(std::fopen(path_.c_str(), "rbe"));
        if (!file_) refuse(std::generic_category().message(errno));
    }

    void read() {
        const std::size_t size = std::fread(chunk_.data(), 1, chunk_.size(), file_.get());
        if (std::ferror(file_.get()) != 0) refuse(std::generic_category().message(errno));
        bytes_read_ += size;
        parser_.feed({chunk_.data(), size});
        has_ended_ = size < chunk_.size();
        if (has_ended_) parser_.finish();
    }

    void on_span(const DumpSpan& span) override {
        // As in the vendor's analyser, this one type is time on the device.
        const core::Name level = span.is_instant ? instant_ : span.type == "Compute" ? device_ : scope_;
        spans_->append(npupipe_span{
            .start_ns = span.start_ns,
            .end_ns = span.end_ns,
            .correlation_id = ++last_id_,
            .name = intern(span.type),
            .level = level,
            .item = span.name.empty() ? nullptr : intern(span.name),
            .thread = span.thread,
            .model = NPUPIPE_NONE,
        });
        latest_ns_ = std::max(latest_ns_, span.end_ns);
    }

    void on_problem(const core::Reason& reason, std::uint64_t count, std::uint64_t line) override {
        const std::string where = reason.severity == NPUPIPE_SKIPPED ? "" : fmt::format("{}:{}", path_, line);
        outlet_.account().note(reason, count, {.detail = where});
    }

    core::Name intern(std::string_view text) {
        if (const core::Name name = outlet_.names().try_intern(text)) return name;
        outlet_.account().note(core::reason::scope_name_limit);
        return outlet_.names().intern(refused_scope_name);
    }

    core::Outlet& outlet_;
    std::string path_;
    std::unique_ptr<std::FILE, Close> file_;
    std::vector<char> chunk_ = std::vector<char>(chunk_bytes);
    DumpParser parser_;
    core::BatchRef spans_ = outlet_.pool().make<npupipe_span>();
    core::Name scope_ = outlet_.names().intern(name_of(ScopeLevel::scope));
    core::Name instant_ = outlet_.names().intern(name_of(ScopeLevel::instant));
    core::Name device_ = outlet_.names().intern(name_of(ScopeLevel::device));
    std::uint64_t last_id_ = dump_scope_ids;
    core::Watermark latest_ns_ = core::start_of_time;
    std::uint64_t bytes_read_ = 0;
    std::uint64_t total_bytes_ = 0;
    bool has_ended_ = false;
};

}  // namespace

core::ComponentType ge_dump_type() {
    return {
        .name = "ge_dump",
        .help = "Reads the text dumps of the graph engine's host profiler, as spans.",
        .role = core::Role::source,
        .options = {path.raw(), dump.raw()},
        .produces = core::timed_records,
        .make = core::make_actor<GeDump>,
    };
}

}  // namespace npupipe::actors
