#include "decode/fed_capture.hpp"

#include <set>
#include <stdexcept>

#include "decode/capture_record.hpp"
#include "decode/device_decoder.hpp"

namespace npupipe::actors {

void FedCapture::on_metadata(std::string_view path, std::string_view text) {
    metadata_.insert_or_assign(std::string{path}, text);
}

const CaptureInfo& FedCapture::info() {
    if (info_) return *info_;
    std::set<std::uint32_t> devices;
    for (const auto& [path, text] : metadata_) {
        if (const auto device = device_of_folder(path.substr(0, path.find('/')))) devices.insert(*device);
    }
    info_ = std::make_shared<CaptureInfo>(read_metadata("", devices, [this](const std::string& path) {
        const auto file = metadata_.find(path);
        if (file == metadata_.end()) throw std::runtime_error("must come before any data");
        return file->second;
    }));
    report(info_->device_flaws, outlet_.account());
    report(info_->host_flaws, outlet_.account());
    auto host = std::make_unique<HostDecoder>(info_, outlet_, spans_);
    host_ = host.get();
    auto device_side = std::make_unique<DeviceDecoder>(info_, outlet_, &host->names());
    decoders_ = {std::move(host), std::move(device_side)};
    emit_capture(std::make_shared<const CaptureInfo>(*info_), outlet_);
    return *info_;
}

void FedCapture::on_data(const wire::Channel& channel, wire::Bytes bytes) {
    info();
    const auto [queue, is_new] = queues_.try_emplace(channel, nullptr);
    for (const auto& decoder : decoders_) {
        if (!is_new || !decoder->wants(channel)) continue;
        auto source = std::make_unique<ByteQueue>(wire::path_of(channel));
        queue->second = source.get();
        decoder->add(channel, std::move(source));
    }
    if (queue->second != nullptr) {
        queue->second->append(bytes);
    } else if (is_new) {
        outlet_.account().note(core::reason::file_not_read, 1, {.detail = wire::path_of(channel)});
    }
}

void FedCapture::on_gap(const wire::Channel& channel) {
    if (ByteQueue* queue = queues_.at(channel)) queue->add_gap();
}

core::Watermark FedCapture::decode(core::Watermark horizon) {
    info();
    core::Watermark until = horizon;
    for (const auto& decoder : decoders_) until = std::min(until, decoder->safe_until(horizon));
    for (const auto& decoder : decoders_) decoder->decode(until);
    return until;
}

bool FedCapture::decode_and_advance(core::Watermark horizon) {
    const core::Watermark until = decode(horizon);
    if (until != core::end_of_time) outlet_.advance(until);
    return until == horizon;
}

std::size_t FedCapture::queued_bytes() const {
    std::size_t bytes = 0;
    for (const auto& [channel, queue] : queues_) bytes += queue != nullptr ? queue->unread() : 0;
    return bytes;
}

void FedCapture::close() {
    for (const auto& [channel, queue] : queues_) {
        if (queue != nullptr) queue->close();
    }
}

void FedCapture::close_expecting_end() {
    close();
    if (info_ && !metadata_.contains("host/end_info")) {
        outlet_.account().note(core::reason::capture_unfinished, 1, {.detail = "host/end_info never came"});
    }
}

}  // namespace npupipe::actors
