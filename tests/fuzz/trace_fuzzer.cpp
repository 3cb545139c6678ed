// Fuzzes the readers of the vendor's traces and of Kineto's.
#include <array>

#include "fuzz/imported_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    using namespace npupipe::test;
    constexpr std::array<std::string_view, 24> phrases{
        R"({"ph": "X", "ts": "5", "dur": 9, "name": "a", )",
        R"({"ph": "s", "ts": 4, "cat": "HostToDevice", "id": "7", )",
        R"({"ph": "f", "ts": 5, "cat": "HostToDevice", "id": "7", )",
        R"({"ph": "C", "ts": 5, "name": "AI Core Freq", )",
        R"({"ph": "M", "name": "process_labels", "args": {"labels": "NPU 3"}}, )",
        R"("args": {"Task Type": "AI_CORE", "Model Id": 1, "connection_id": 0}}, )",
        R"("args": {"level": "node", "connection_id": 0}}, )",
        R"("args": {"task type": "Memcpy"}}, )",
        R"("args": {"alg_type": "RING"}}, )",
        R"("args": {"event_type": "marker"}}, )",
        R"("args": {"correlation": 1, "correlation_id": 1, "grid": [2, 3], "Input Dims": [[1], []]}}, )",
        R"("cat": "cpu_op", )",
        R"("cat": "enqueue", )",
        R"("cat": "dequeue", "name": "Dequeue", )",
        R"("cat": "kernel", )",
        R"("cat": "cuda_runtime", )",
        R"("name": "ProfilerStep#1", )",
        R"("name": "MODEL_EXECUTE", )",
        R"("name": "ncclKernel_", )",
        R"("ts": 3999999999999999, )",
        R"("dur": 999999999999, )",
        R"("ts": 1, )",
        R"("tid": 2, "pid": 2, )",
        R"({}], "baseTimeNanoseconds": 3999999999999999999})"};
    const char* const head =
        size % 2 == 0 ? R"([{"ph": "i", "ts": "1"}, )" : R"({"deviceProperties": [], "traceEvents": [)";
    import_bytes(head + with_phrases({reinterpret_cast<const char*>(input), size}, phrases));
    return 0;
}
