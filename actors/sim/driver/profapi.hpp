// The simulated libprofapi.so, from the side of the libraries that report.
#pragma once

#include <npupipe/plugin.h>

#include <cstddef>
#include <cstdint>

namespace npupipe::test::profapi {

/// The rate of the host's counter, and the library's own answer to whether it is in use. Before the first stamp.
NPUPIPE_EXPORT void set_host_counter(std::int64_t hz, bool is_in_use);

/// The release of CANN that the libraries behave as. $SIM_CANN chooses it, since a preloaded tool calls in before main:
/// "8.5", "9.0" or "old", which takes no callback of a tool. By default it is 9.1.
enum class Release : std::uint8_t { old, v8_5, v9_0, v9_1 };
NPUPIPE_EXPORT Release release();

}  // namespace npupipe::test::profapi

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
extern "C" {
NPUPIPE_EXPORT std::int32_t MsprofReportData(std::uint32_t module, std::uint32_t type, void* data, std::uint32_t size);
NPUPIPE_EXPORT std::int32_t MsprofReportApi(std::uint32_t aging, const void* record);
NPUPIPE_EXPORT std::int32_t MsprofReportEvent(std::uint32_t aging, const void* record);
NPUPIPE_EXPORT std::int32_t MsprofReportCompactInfo(std::uint32_t aging, const void* record, std::uint32_t size);
NPUPIPE_EXPORT std::int32_t MsprofReportAdditionalInfo(std::uint32_t aging, const void* record, std::uint32_t size);
NPUPIPE_EXPORT std::int32_t MsprofRegTypeInfo(std::uint16_t level, std::uint32_t type, const char* name);
NPUPIPE_EXPORT std::uint64_t MsprofGetHashId(const char* text, std::size_t size);
NPUPIPE_EXPORT std::uint64_t MsprofStr2Id(const char* text, std::size_t size);
NPUPIPE_EXPORT std::uint64_t MsprofSysCycleTime();
NPUPIPE_EXPORT bool MsprofHostFreqIsEnable();
NPUPIPE_EXPORT std::int32_t MsprofNotifySetDevice(std::uint32_t chip, std::uint32_t device, bool is_set);
NPUPIPE_EXPORT std::int32_t MsprofRegisterCallback(std::uint32_t module,
                                                   std::int32_t (*handler)(std::uint32_t, void*, std::uint32_t));
}
// NOLINTEND(readability-identifier-naming)
