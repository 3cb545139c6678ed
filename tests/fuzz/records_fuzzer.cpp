// Fuzzes the record decoders and the dictionaries, and the join behind them.
#include "edited_capture.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    npupipe::test::run_edited_capture(npupipe::test::Part::records, input, size);
    return 0;
}
