#include "decode/frequency_log.hpp"

namespace npupipe::actors {

std::uint32_t FrequencyLog::mhz_at(Ticks time) {
    while (source_ && !has_ended_ && (changes_.empty() || changes_.rbegin()->first <= time) && read_record()) {
        while (changes_.size() > 1 && std::next(changes_.begin())->first <= time) changes_.erase(changes_.begin());
    }
    const auto next_change = changes_.upper_bound(time);
    return !is_trusted_ || next_change == changes_.begin() ? rated_mhz_ : std::prev(next_change)->second;
}

bool FrequencyLog::read_record() {
    using Next = ByteSource::Next;
    while (record_bytes_ < sizeof record_) {
        const ByteSource::Read read =
            source_->read(std::as_writable_bytes(std::span{&record_, 1}).subspan(record_bytes_));
        record_bytes_ += read.bytes;
        if (record_bytes_ == sizeof record_ || read.next == Next::data) continue;
        if (read.next == Next::dry) return false;
        if (record_bytes_ > 0) account_.note(core::reason::record_cut, 1, {.detail = source_->name()});
        has_ended_ = true;  // after a gap, records without a magic number cannot be found again
        return false;
    }
    record_bytes_ = 0;
    account_.in += 1;
    if (record_.count > record_.changes.size()) {
        account_.drop(core::reason::record_corrupt, 1, {.detail = source_->name() + " holds garbage"});
        return true;
    }
    account_.consumed += 1;
    for (const wire::Frequencies::Change& change : std::span{record_.changes}.first(record_.count)) {
        changes_[Ticks{change.time}] = change.mhz;
        is_trusted_ &= change.mhz != 0;
    }
    return true;
}

}  // namespace npupipe::actors
