#include "context.hpp"

#include <stdexcept>

#include "process/vendor_library.hpp"

namespace npupipe::collector {

void enter_default_context(std::uint32_t device) noexcept try {
    const wire::VendorLibrary runtime{"libruntime.so"};
    std::int32_t (*user_id_of)(std::int32_t device, std::int32_t * user_id) = nullptr;
    std::int32_t (*context_of)(std::int32_t user_id, void** context) = nullptr;
    std::int32_t (*enter)(void* context) = nullptr;
    runtime.bind(user_id_of, "rtGetUserDevIdByLogicDevId");
    runtime.bind(context_of, "rtGetPriCtxByDeviceId");
    runtime.bind(enter, "rtCtxSetCurrent");

    // With ASCEND_RT_VISIBLE_DEVICES, the runtime's callers number the devices differently from the driver.
    std::int32_t user_id = 0;
    void* context = nullptr;
    if (user_id_of(static_cast<std::int32_t>(device), &user_id) != 0 || context_of(user_id, &context) != 0) return;
    if (context != nullptr) enter(context);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a process without the runtime has no graph
}

}  // namespace npupipe::collector
