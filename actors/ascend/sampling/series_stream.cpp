#include "sampling/series_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "support/parsing.hpp"

namespace npupipe::actors {

SeriesStream::SeriesStream(std::unique_ptr<ByteSource> source, MakeSeriesParser* make_parser, const SeriesSetup& setup,
                           core::Names& names, core::Account& account)
    : source_{std::move(source)},
      device_{setup.device},
      record_ns_{setup.start_ns},
      account_{account},
      parser_{make_parser({setup, names, samples_})} {}

core::Watermark SeriesStream::safe_until() {
    if (samples_.empty()) {
        while (samples_.empty() && !has_ended_) refill();
        for (const SeriesSample& sample : samples_) latest_ = std::max(latest_, sample.at.time_ns);
    }
    return has_ended_ ? core::end_of_time : latest_;
}

void SeriesStream::take(core::Watermark until, core::Batch& batch) {
    for (; !samples_.empty() && samples_.front().at.time_ns <= until; samples_.pop_front())
        batch.append(samples_.front());
}

void SeriesStream::refill() {
    using Next = ByteSource::Next;
    constexpr std::size_t read_bytes = 32 << 10;
    const std::size_t held = buffer_.size();
    buffer_.resize(held + read_bytes);
    const ByteSource::Read read = source_->read(std::as_writable_bytes(std::span{buffer_}.subspan(held)));
    buffer_.resize(held + read.bytes);
    has_ended_ = read.next == Next::end;
    const bool is_last = has_ended_ || read.next == Next::gap;
    const bool is_text = parser_->record_size() == 0;
    buffer_.erase(0, is_text ? cut_lines(buffer_, has_ended_) : cut_records(buffer_, is_last));
    if (!is_last) return;

    if (garbage_bytes_ > 0) {
        garbage_bytes_ += buffer_.size();
        end_garbage();
    } else if (!buffer_.empty()) {
        drop(core::reason::record_cut, 1, "ends inside a record");
    }
    buffer_.clear();
    is_in_step_ = false;
    is_inside_line_ = is_text;
    has_ended_ ? parser_->finish() : parser_->on_gap();
}

std::size_t SeriesStream::cut_records(std::string_view bytes, bool is_last) {
    const std::size_t size = parser_->record_size();
    std::size_t at = 0;
    while (at + (is_last ? 1 : trusted_run + 1) * size <= bytes.size()) {
        const std::string_view rest = bytes.substr(at);
        const std::optional<std::int64_t> time_ns = time_in(rest);
        const bool is_in_doubt = !is_in_step_ || !time_in(rest.substr(size));
        is_in_step_ = time_ns && (!is_in_doubt || is_best_start(rest, *time_ns));
        if (!is_in_step_) {
            ++garbage_bytes_;
            ++at;
            continue;
        }
        if (garbage_bytes_ > 0) end_garbage();
        record_ns_ = time_ns.value_or(0);
        parse(rest.substr(0, size));
        at += size;
    }
    return at;
}

std::optional<std::int64_t> SeriesStream::time_in(std::string_view bytes) const {
    if (bytes.size() < parser_->record_size()) return std::nullopt;
    return parser_->time_in(reinterpret_cast<const std::byte*>(bytes.data()));
}

/// A run may be short only if the data end with it.
bool SeriesStream::starts_run(std::string_view bytes) const {
    const std::size_t size = parser_->record_size();
    std::size_t run = 0;
    while (run < trusted_run && time_in(bytes.substr(run * size))) ++run;
    return run == trusted_run || (run > 0 && run * size == bytes.size()) ||
           (run > 1 && (run + 1) * size > bytes.size());
}

/// These records have no magic number, and bytes that are out of step can look like a run of them. So a run that starts
/// inside this record outranks it, if its time is nearer to that of the last record.
bool SeriesStream::is_best_start(std::string_view bytes, std::int64_t time_ns) const {
    const std::size_t size = parser_->record_size();
    const bool is_run = starts_run(bytes);
    if (!is_run && garbage_bytes_ % size != 0) return false;
    const auto distance = [this](std::int64_t ns) { return std::abs(ns - record_ns_); };
    for (std::size_t inside = 1; inside < size; ++inside) {
        const std::string_view other = bytes.substr(inside);
        if (starts_run(other) && distance(time_in(other).value_or(0)) < distance(time_ns)) return false;
    }
    return true;
}

void SeriesStream::end_garbage() {
    const std::size_t size = parser_->record_size();
    drop(core::reason::record_corrupt, (std::exchange(garbage_bytes_, 0) + size - 1) / size, "holds garbage");
}

std::size_t SeriesStream::cut_lines(std::string_view bytes, bool is_end) {
    std::string_view rest = bytes;
    while (!rest.empty() && (is_end || rest.find('\n') != std::string_view::npos)) {
        const std::string_view line = text::trimmed(text::without_bom(text::cut(rest, '\n')));
        if (std::exchange(is_inside_line_, false)) {
            drop(core::reason::record_cut, 1, "has a line whose start may be lost");
        } else if (!line.empty()) {
            parse(line);
        }
    }
    if (rest.size() <= max_line_bytes) return bytes.size() - rest.size();
    is_inside_line_ = true;
    return bytes.size();
}

void SeriesStream::parse(std::string_view record) {
    using Outcome = SeriesParser::Outcome;
    const Outcome outcome = parser_->read(record);
    if (outcome == Outcome::corrupt) return drop(core::reason::record_corrupt, 1, "holds garbage");
    account_.in += 1;
    if (outcome == Outcome::used) return account_.consumed += 1;
    account_.drop(core::reason::record_unused);
    if (outcome == Outcome::unknown && !std::exchange(has_unknown_records_, true))
        account_.note(core::reason::file_not_read, 1, {device_, 0, "some records of " + source_->name()});
}

void SeriesStream::drop(const core::Reason& reason, std::size_t count, std::string_view problem) {
    account_.in += count;
    account_.drop(reason, count, {device_, 0, fmt::format("{} {}", source_->name(), problem)});
    parser_->on_gap();
}

}  // namespace npupipe::actors
