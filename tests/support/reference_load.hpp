// Makes the reference load: a real capture, repeated by the enlarger in NPUPIPE_TEST_TOOLS.
#pragma once

#include "support/process.hpp"

namespace npupipe::test {

/// They make 1,001,520 tasks.
inline constexpr int reference_tiles = 240;

inline bool can_make_reference_load() { return real_captures() && folder_in("NPUPIPE_TEST_TOOLS"); }

inline std::filesystem::path reference_capture() { return real_captures().value() / "910_93-torch-qwen"; }

/// Returns how many microseconds apart the tiles are.
inline std::int64_t make_reference_load(const std::filesystem::path& folder, int tiles) {
    const std::filesystem::path enlarger = folder_in("NPUPIPE_TEST_TOOLS").value() / "tile_capture.py";
    const std::filesystem::path raw = std::filesystem::directory_iterator { reference_capture() / "raw" } -> path();
    const Outcome outcome =
        Process{{{"/usr/bin/python3", "-B", enlarger, raw, folder, "--times", std::to_string(tiles)}}}.wait();
    if (outcome.status != 0) throw std::runtime_error(enlarger.string() + " failed: " + outcome.err);
    return std::stoll(outcome.out.substr(outcome.out.rfind(", ") + 2));
}

}  // namespace npupipe::test
