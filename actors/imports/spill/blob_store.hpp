// Keeps bytes of any length, such as shapes and call stacks, so that the records which are sorted can stay small.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/spill_file.hpp"

namespace npupipe::imports {

/// Where some bytes are in a BlobStore. An empty one is all zero.
struct Blob {
    std::uint64_t offset : 40;
    std::uint64_t size : 24;
};

/// It holds the latest few megabytes in memory, and the rest in a temporary file.
class BlobStore {
public:
    /// Longer bytes are cut.
    static constexpr std::size_t max_blob_bytes = (1 << 24) - 1;

    Blob add(std::string_view bytes);
    /// The same for bytes that often repeat. If they are still in memory, they are not stored again.
    Blob add_repeated(std::string_view bytes);

    void read(Blob blob, char* into);
    std::string read(Blob blob);

private:
    struct Page {
        std::uint64_t number = UINT64_MAX;
        std::string bytes;
    };

    SpillFile file_;
    std::string latest_;                                  ///< follows the file
    std::vector<Blob> recent_ = std::vector<Blob>(4096);  ///< by hash
    std::vector<Page> pages_ = std::vector<Page>(512);    ///< of the file, by their number
};

}  // namespace npupipe::imports
