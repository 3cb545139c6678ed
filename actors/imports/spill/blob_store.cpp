#include "spill/blob_store.hpp"

#include <algorithm>
#include <functional>

namespace npupipe::imports {
namespace {

constexpr std::size_t latest_bytes = 4 << 20;
constexpr std::size_t page_bytes = 8 << 10;

}  // namespace

Blob BlobStore::add(std::string_view bytes) {
    if (bytes.empty()) return {};
    bytes = bytes.substr(0, max_blob_bytes);
    if (latest_.size() + bytes.size() > latest_bytes) {
        file_.append(latest_.data(), latest_.size());
        latest_.clear();
    }
    constexpr std::uint64_t offset_mask = (std::uint64_t{1} << 40) - 1;
    const Blob blob{(file_.size() + latest_.size()) & offset_mask, bytes.size() & max_blob_bytes};
    latest_ += bytes;
    return blob;
}

Blob BlobStore::add_repeated(std::string_view bytes) {
    if (bytes.empty()) return {};
    Blob& recent = recent_[std::hash<std::string_view>{}(bytes) % recent_.size()];
    const std::uint64_t offset = recent.offset;
    if (offset < file_.size() || std::string_view{latest_}.substr(offset - file_.size(), recent.size) != bytes) {
        recent = add(bytes);
    }
    return recent;
}

void BlobStore::read(Blob blob, char* into) {
    std::uint64_t offset = blob.offset;
    std::size_t left = blob.size;
    if (offset >= file_.size()) {
        latest_.copy(into, left, offset - file_.size());
        return;
    }
    while (left > 0) {
        const std::uint64_t number = offset / page_bytes;
        Page& page = pages_[number % pages_.size()];
        const std::size_t size = std::min<std::uint64_t>(page_bytes, file_.size() - number * page_bytes);
        if (page.number != number || page.bytes.size() != size) {
            page.number = number;
            page.bytes.resize(size);
            file_.read(number * page_bytes, page.bytes.data(), size);
        }
        const std::size_t count = page.bytes.copy(into, left, offset % page_bytes);
        into += count;
        offset += count;
        left -= count;
    }
}

std::string BlobStore::read(Blob blob) {
    std::string bytes(blob.size, '\0');
    read(blob, bytes.data());
    return bytes;
}

}  // namespace npupipe::imports
