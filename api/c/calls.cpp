#include <npupipe/calls.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <future>

#include "c/outcome.hpp"
#include "loading/arrow_stream.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): it is a name of the C interface
struct npupipe_call {
    /// Null while the call runs.
    const npupipe::api::Outcome* outcome_within(std::chrono::milliseconds time) const {
        return outcome.wait_for(time) == std::future_status::ready ? &outcome.get() : nullptr;
    }

    std::atomic<double> progress = 0;
    std::atomic<bool> is_cancelled = false;
    std::shared_future<npupipe::api::Outcome> outcome;  ///< last, because its destructor waits for the work
};

const char* npupipe_version() { return NPUPIPE_VERSION; }

npupipe_call* npupipe_call_start(const char* command, const char* const* arguments, size_t count) try {
    auto call = std::make_unique<npupipe_call>();
    const auto work = [&state = *call](const std::string& name, const std::vector<std::string>& given) {
        try {
            return npupipe::api::outcome_of(
                name, given,
                {[&](double share) { state.progress = share; }, [&] { return state.is_cancelled.load(); }});
        } catch (const std::bad_alloc&) {
            return npupipe::api::Outcome{};
        }
    };
    call->outcome = std::async(std::launch::async, work, std::string{command},
                               std::vector<std::string>(arguments, arguments + count));
    return call.release();
} catch (const std::exception&) {
    return nullptr;
}

uint32_t npupipe_call_wait(npupipe_call* call, uint32_t milliseconds) {
    const npupipe::api::Outcome* outcome = call->outcome_within(std::chrono::milliseconds{milliseconds});
    return outcome == nullptr ? NPUPIPE_CALL_RUNNING : outcome->status;
}

double npupipe_call_progress(const npupipe_call* call) { return call->progress; }

void npupipe_call_cancel(npupipe_call* call) { call->is_cancelled = true; }

const char* npupipe_call_result(const npupipe_call* call) {
    const npupipe::api::Outcome* outcome = call->outcome_within({});
    if (outcome == nullptr) return nullptr;
    return outcome->json.empty() ? R"({"errors":["out of memory"],"warnings":[],"notes":[]})" : outcome->json.c_str();
}

int npupipe_call_open_table(const npupipe_call* call, size_t index, uint32_t flags, ArrowArrayStream* stream) try {
    const npupipe::api::Outcome* outcome = call->outcome_within({});
    if (outcome == nullptr || index >= outcome->tables.size()) return EINVAL;
    *stream = npupipe::api::open_stream(outcome->tables[index], (flags & NPUPIPE_TABLE_TEXT_VIEWS) != 0);
    return 0;
} catch (const std::bad_alloc&) {
    return ENOMEM;
}

void npupipe_call_free(npupipe_call* call) {
    if (call != nullptr) npupipe_call_cancel(call);
    delete call;
}
