#include "sim/torch_files.hpp"

#include "sim/names.hpp"

namespace npupipe::sim {

std::uint64_t TorchFiles::key_of(std::string_view frame) {
    if (const auto known = keys_.find(frame); known != keys_.end()) return known->second;
    const wire::TorchFrameName record{wire::profapi::hash_of(frame)};
    put_item(wire::Feed::torch_frame_names, wire::TorchItem::frame_name, at_stop, wire::bytes_of(record),
             {{wire::TorchFrameName::name_field, frame}});
    return keys_.emplace(frame, record.key).first->second;
}

void TorchFiles::put(wire::Feed feed, Time time, wire::Bytes record) {
    pending_.emplace(time, std::pair{feed, std::vector<std::byte>{record.begin(), record.end()}});
}

void TorchFiles::put_item(wire::Feed feed, std::uint16_t type, Time time, wire::Bytes fixed, Fields fields) {
    std::vector<std::byte>& bytes = pending_.emplace(time, std::pair{feed, std::vector<std::byte>{}})->second.second;
    const auto append = [&](wire::Bytes more) { bytes.insert(bytes.end(), more.begin(), more.end()); };
    const auto open_item = [&](std::uint16_t item_type, std::size_t size) {
        append(wire::bytes_of(wire::TorchItem{item_type, static_cast<std::uint32_t>(size)}));
    };
    std::size_t size = fixed.size();
    for (const auto& [number, text] : fields) size += sizeof(wire::TorchItem) + text.size();
    open_item(type, size);
    append(fixed);
    for (const auto& [number, text] : fields) {
        open_item(number, text.size());
        append(std::as_bytes(std::span{text}));
    }
}

void TorchFiles::write_until(Time time, Outboxes& outboxes) {
    for (; !pending_.empty() && pending_.begin()->first < time; pending_.erase(pending_.begin())) {
        const auto& [feed, bytes] = pending_.begin()->second;
        outboxes[{feed}].put(bytes);
    }
}

}  // namespace npupipe::sim
