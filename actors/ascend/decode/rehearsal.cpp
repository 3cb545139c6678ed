#include "decode/rehearsal.hpp"

#include "decode/device_decoder.hpp"

namespace npupipe::actors {

void Rehearsal::add(const wire::Channel& channel, const ByteSource& source) {
    if (auto copy = source.copy(account_, bytes_read_)) channels_.emplace_back(channel, std::move(copy));
}

const ReplayAudit& Rehearsal::audit() {
    if (audit_) return *audit_;
    DeviceDecoder decoder{capture_, *this};
    decoder.forgo_rehearsals();
    for (auto& [channel, source] : channels_) decoder.add(channel, std::move(source));
    for (core::Watermark until = 0; until != core::end_of_time;) {
        until = decoder.safe_until(core::end_of_time);
        decoder.decode(until);
        account_.settle();
    }
    return audit_.emplace(decoder.audit_of(channels_.front().first.device));
}

}  // namespace npupipe::actors
