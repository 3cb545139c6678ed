// Fuzzes the metadata files, and all the arithmetic that trusts them.
#include "edited_capture.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    npupipe::test::run_edited_capture(npupipe::test::Part::metadata, input, size);
    return 0;
}
