#include "scopes/dump_reader.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

namespace npupipe::actors {

DumpReader::DumpReader(std::string path, std::optional<std::uint64_t> only_dump, core::Outlet& outlet)
    : outlet_{outlet}, path_{std::move(path)}, parser_{*this, only_dump} {
    std::error_code error;
    const bool is_file = std::filesystem::is_regular_file(path_, error);
    if (is_file) total_bytes_ = std::filesystem::file_size(path_, error);
    if (error) refuse(error.message());
    if (!is_file) refuse("not a regular file. Give a file that holds a GE dump");
    file_.open(path_, std::ios::binary);
    if (!file_) refuse(std::generic_category().message(errno));

    const std::uint64_t wanted = only_dump.value_or(0);
    while (!has_ended_ && parser_.dump_count() <= wanted) read();
    if (parser_.dump_count() == 0) {
        refuse(
            "not a GE dump: no line is like 'ExecutorProfiler version: 2.0-SingleThread, dump start, records num: 8'");
    }
    if (parser_.dump_count() <= wanted) {
        refuse(fmt::format("has no dump {}; its last is dump {}", wanted, parser_.dump_count() - 1));
    }
}

void DumpReader::step() {
    if (spans_->size() == 0 && !has_ended_) read();
    outlet_.account().created += spans_->size();
    outlet_.emit(std::exchange(spans_, outlet_.pool().make<npupipe_span>()));
    outlet_.set_progress(bytes_read_, total_bytes_);
    outlet_.advance(std::min(latest_ns_, core::end_of_time / 2));  // only the end may carry the end of time
}

void DumpReader::refuse(std::string_view cause) const { throw std::runtime_error(fmt::format("{}: {}", path_, cause)); }

void DumpReader::read() {
    const auto size = static_cast<std::size_t>(file_.read(chunk_.data(), std::ssize(chunk_)).gcount());
    if (file_.bad()) refuse(std::generic_category().message(errno));
    bytes_read_ += size;
    parser_.feed({chunk_.data(), size});
    has_ended_ = size < chunk_.size();
    if (has_ended_) parser_.finish();
}

void DumpReader::on_span(const DumpSpan& span) {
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

void DumpReader::on_problem(const core::Reason& reason, std::uint64_t count, std::uint64_t line) {
    const std::string where = reason.severity == NPUPIPE_SKIPPED ? "" : fmt::format("{}:{}", path_, line);
    outlet_.account().note(reason, count, {.detail = where});
}

core::Name DumpReader::intern(std::string_view text) {
    if (const core::Name name = outlet_.names().try_intern(text)) return name;
    outlet_.account().note(core::reason::scope_name_limit);
    return outlet_.names().intern(refused_scope_name);
}

}  // namespace npupipe::actors
