#include "scopes/dump_parser.hpp"

#include <algorithm>
#include <charconv>

#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr std::size_t open_overhead = 128;

/// "UNKNOWN(-1)" is how the profiler prints a number that it has no word for.
bool is_unknown(std::string_view word) {
    constexpr std::string_view prefix = "UNKNOWN(";
    return word.starts_with(prefix) && word.ends_with(')') &&
           text::number<std::int64_t>(word.substr(prefix.size(), word.size() - prefix.size() - 1));
}

std::string_view last_word(std::string_view text) { return text.substr(text.rfind(' ') + 1); }

std::optional<std::string_view> unwrap(std::string_view field) {
    if (field.starts_with('[') && field.ends_with(']')) return field.substr(1, field.size() - 2);
    return is_unknown(field) ? std::optional{field} : std::nullopt;
}

/// Reads "[name] [type]". Nothing is escaped, and names hold brackets far more often than types: the last gap counts.
bool read_name_and_type(std::string_view text, DumpSpan& span) {
    std::size_t gap = text.rfind(' ');
    if (text.ends_with(']')) {
        gap = text.starts_with('[') ? text.rfind("] [") : text.find(") [");
        if (gap != nowhere) ++gap;
    }
    if (gap == nowhere) return false;
    const auto name = unwrap(text.substr(0, gap));
    const auto type = unwrap(text.substr(gap + 1));
    if (!name || !type) return false;
    const bool is_unnamed = name == "UNKNOWN(-1)" || name == "UnknownNodeName" || name == "UNKNOWNNAME";
    span.name = is_unnamed ? "" : *name;
    span.type = *type;
    return true;
}

/// The number that follows `words`, wherever they are in the line.
std::optional<std::uint64_t> number_after(std::string_view line, std::string_view words) {
    const std::size_t at = line.find(words);
    if (at == nowhere) return std::nullopt;
    line.remove_prefix(at + words.size());
    return text::number<std::uint64_t>(line.substr(0, line.find_first_not_of("0123456789")));
}

}  // namespace

void DumpParser::feed(std::string_view bytes) {
    for (std::size_t end = bytes.find('\n'); end != nowhere; end = bytes.find('\n')) {
        end_line(bytes.substr(0, end), true);
        bytes.remove_prefix(end + 1);
    }
    keep(bytes);
}

void DumpParser::finish() {
    if (!partial_.empty()) end_line("", false);
    end_dump(false);
}

void DumpParser::keep(std::string_view part) { partial_ += part.substr(0, max_line_bytes + 1 - partial_.size()); }

void DumpParser::end_line(std::string_view last_part, bool is_whole) {
    ++line_;
    std::string_view line = last_part;
    if (!partial_.empty()) {
        keep(last_part);
        line = partial_;
    }
    const bool fits = line.size() <= max_line_bytes;
    line = text::trimmed(text::without_bom(line));
    const bool was_read = fits && (line.empty() || read_record(line, is_whole) || read_frame(line));
    if (!was_read) listener_.on_problem(core::reason::line_foreign, 1, line_);
    partial_.clear();
}

bool DumpParser::read_record(std::string_view line, bool is_whole) {
    const auto time = text::number<std::int64_t>(text::cut(line, ' '));
    const std::string_view from_thread = line;
    const auto thread = text::number<std::uint32_t>(text::cut(line, ' '));
    if (!time || *time < 0 || !thread) return false;

    DumpSpan span{*time, *time, *thread};
    const std::string_view event = last_word(line);
    const std::string_view before_event = text::trimmed(line.substr(0, line.size() - event.size()));
    const bool is_edge = event == "Start" || event == "End";
    if (!((is_edge || is_unknown(event)) && read_name_and_type(before_event, span))) {
        // Version 1.0 prints an instant without an event, but so does a file that is cut off there.
        if (!is_whole || !read_name_and_type(line, span)) return false;
    }

    // In a program's output, only a time that could be a wall clock's makes a line the start of a headless dump.
    constexpr std::int64_t year_2001_ns = 1'000'000'000'000'000'000;
    if (!dump_ && *time < year_2001_ns) return false;
    if (!dump_) begin_dump(std::nullopt);
    Dump& dump = *dump_;
    ++dump.records;
    if (!dump.is_wanted) return true;
    if (!is_edge) {
        span.is_instant = true;
        listener_.on_span(span);
        return true;
    }
    key_ = from_thread.substr(0, from_thread.size() - event.size());
    if (event == "Start") {
        open_span(*time);
    } else {
        close_span(span);
    }
    return true;
}

/// Other output may share these lines, and a footer that lacks its newline shares one with the next header.
bool DumpParser::read_frame(std::string_view line) {
    const bool is_footer = line.find("Profiling dump end") != nowhere;
    if (is_footer) end_dump(true);

    const auto declared = number_after(line, ", dump start, records num: ");
    if (declared && line.find("Profiler version: ") != nowhere) {
        begin_dump(declared);
        return true;
    }
    const auto recorded = number_after(line, "Too many records(");
    const auto kept = number_after(line, "), the records after ");
    if (!dump_ || !recorded || !kept || *recorded < *kept) return is_footer;
    dump_->overflow = *recorded - *kept;
    return true;
}

void DumpParser::open_span(std::int64_t time_ns) {
    const std::size_t bytes = key_.size() + open_overhead;
    if (open_bytes_ + bytes > max_open_bytes) return listener_.on_problem(core::reason::dump_unpaired, 1, line_);
    open_bytes_ += bytes;
    open_[key_].push_back({time_ns, line_});
}

void DumpParser::close_span(DumpSpan span) {
    const auto starts = open_.find(key_);
    if (starts == open_.end()) return listener_.on_problem(core::reason::dump_unpaired, 1, line_);
    span.start_ns = starts->second.back().time_ns;
    starts->second.pop_back();
    if (starts->second.empty()) open_.erase(starts);
    open_bytes_ -= key_.size() + open_overhead;

    // The vendor gives a start of 0 to a scope that opened before profiling was enabled.
    if (span.start_ns == 0) return listener_.on_problem(core::reason::before_start, 1, line_);
    if (span.end_ns < span.start_ns) return listener_.on_problem(core::reason::dump_backwards, 1, line_);
    listener_.on_span(span);
}

void DumpParser::begin_dump(std::optional<std::uint64_t> declared) {
    end_dump(false);
    dump_ = Dump{line_, declared, only_.value_or(dump_count_) == dump_count_};
    ++dump_count_;
}

void DumpParser::end_dump(bool has_footer) {
    if (!dump_) return;
    const Dump dump = *dump_;
    dump_.reset();
    const auto report = [&](const core::Reason& reason, std::uint64_t count, std::uint64_t line) {
        if (count > 0) listener_.on_problem(reason, count, line);
    };
    if (!dump.is_wanted) return report(core::reason::not_wanted, dump.records, dump.first_line);

    std::uint64_t unpaired = 0;
    std::uint64_t first_unpaired = line_;
    for (const auto& [key, starts] : open_) {
        unpaired += starts.size();
        first_unpaired = std::min(first_unpaired, starts.front().line);
    }
    open_ = {};
    open_bytes_ = 0;
    report(core::reason::dump_unpaired, unpaired, first_unpaired);
    report(core::reason::dump_unfinished, has_footer && dump.declared ? 0 : 1, dump.first_line);
    report(core::reason::dump_overflow, dump.overflow, dump.first_line);
    if (!dump.declared) return;
    const std::uint64_t expected = *dump.declared - std::min(*dump.declared, dump.overflow);
    report(core::reason::dump_record_missing, expected - std::min(expected, dump.records), dump.first_line);
    report(core::reason::dump_record_extra, dump.records - std::min(expected, dump.records), dump.first_line);
}

}  // namespace npupipe::actors
