#include "decode/variable_records.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "wire/host_records.hpp"

namespace npupipe::actors {
namespace {

constexpr std::size_t max_description_bytes = 1 << 20;
constexpr std::size_t piece_bytes = 64 << 10;

std::size_t size_of(const wire::CaptureOpInfo& info) { return sizeof info.header + info.header.payload_bytes; }

bool is_sound(const wire::CaptureOpInfo& info) {
    // Both bytes of the magic number are the same, so after garbage it can match one byte early. No level ends so.
    const bool is_early = (info.header.level & 0xFFU) == (wire::host_magic & 0xFFU);
    return info.header.magic == wire::host_magic && !is_early && size_of(info) <= max_description_bytes &&
           size_of(info) >= sizeof info + info.tensor_count * sizeof(wire::Tensor);
}

}  // namespace

ByteSource::Read VariableRecords::read(std::span<std::byte> into) {
    Read read = records_.read(into);
    if (read.bytes == 0 && next_ == Next::data) {
        refill();
        read = records_.read(into);
    }
    return {read.bytes, read.next == Next::data ? Next::data : std::exchange(next_, Next::data)};
}

void VariableRecords::refill() {
    const std::size_t kept = uncut_.size();
    uncut_.resize(kept + piece_bytes);
    const Read read = source_->read(std::span{uncut_}.subspan(kept));
    uncut_.resize(kept + read.bytes);
    next_ = read.next;

    constexpr std::array<std::byte, record_bytes> zeros{};
    std::size_t at = 0;
    while (at + sizeof(wire::CaptureOpInfo) <= uncut_.size()) {
        const auto info = wire::read<wire::CaptureOpInfo>(&uncut_[at]);
        if (!is_sound(info)) {
            if (garbage_bytes_++ % record_bytes == 0) records_.append(zeros);
            ++at;
            continue;
        }
        if (at + size_of(info) > uncut_.size()) break;
        garbage_bytes_ = 0;
        recut(&uncut_[at]);
        at += size_of(info);
    }
    uncut_.erase(uncut_.begin(), uncut_.begin() + static_cast<std::ptrdiff_t>(at));

    if ((next_ == Next::gap || next_ == Next::end) && !uncut_.empty()) {
        records_.append(std::span{zeros}.first(std::min(uncut_.size(), record_bytes - 1)));  // read as a cut record
        uncut_.clear();
    }
}

void VariableRecords::recut(const std::byte* description) {
    auto info = wire::read<wire::CaptureOpInfo>(description);
    const std::byte* tensors = description + sizeof info;
    std::uint32_t left = info.tensor_count;
    for (info.unused = 0; left > 0 || info.unused == 0; ++info.unused) {
        info.tensor_count = std::min(left, tensors_per_record);
        const std::size_t tensor_bytes = info.tensor_count * sizeof(wire::Tensor);
        std::array<std::byte, record_bytes> record{};
        std::memcpy(record.data(), &info, sizeof info);
        std::memcpy(record.data() + sizeof info, tensors, tensor_bytes);
        records_.append(record);
        tensors += tensor_bytes;
        left -= info.tensor_count;
    }
}

}  // namespace npupipe::actors
