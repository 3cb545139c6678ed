#include "answers/host_calls.hpp"

#include <algorithm>

namespace npupipe::actors {

void HostCalls::add(std::span<const npupipe_span> spans) {
    Fifo<Call>* calls = nullptr;
    std::uint32_t thread = 0;
    for (const npupipe_span& span : spans) {
        if (calls == nullptr || span.thread != thread) calls = &threads_[thread = span.thread];
        if (!calls->empty() && calls->back().end_ns > span.end_ns) continue;
        for (; !calls->empty() && calls->back().start_ns >= span.start_ns; --count_) calls->pop_back();
        calls->push_back({std::max(span.start_ns, calls->empty() ? 0 : calls->back().end_ns), span.end_ns, span.name});
        ++count_;
    }
    if (count_ <= max_calls) return;
    for (auto& [id, held] : threads_) {
        for (const std::size_t kept = held.size() / 2; held.size() > kept; --count_) held.pop_front();
    }
    forget_before(0);
}

HostCalls::Share HostCalls::within(std::uint32_t thread, std::int64_t start_ns, std::int64_t end_ns) const {
    Share share;
    const auto found = threads_.find(thread);
    if (found == threads_.end()) return share;
    const Fifo<Call>& calls = found->second;
    std::int64_t longest_ns = 0;
    const auto is_before = [&](const Call& each) { return each.end_ns <= start_ns; };
    constexpr std::size_t near = 8;
    const Call* call = calls.begin() + std::min(hint_, calls.size());
    const bool is_near = calls.end() - call > std::ptrdiff_t{near} && is_before(*call) && !is_before(call[near]);
    call = is_near ? std::find_if_not(call, call + near, is_before)
                   : std::partition_point(calls.begin(), calls.end(), is_before);
    hint_ = std::max<std::ptrdiff_t>(call - calls.begin() - 1, 0);
    for (; call != calls.end() && call->start_ns < end_ns; ++call) {
        const std::int64_t ns = std::min(call->end_ns, end_ns) - std::max(call->start_ns, start_ns);
        share.ns += ns;
        if (ns > longest_ns) share.longest = call->name;
        longest_ns = std::max(longest_ns, ns);
    }
    return share;
}

HostCalls::Share HostCalls::ending_within(std::uint32_t thread, std::int64_t start_ns, std::int64_t end_ns) const {
    Share longest;
    for (const auto& [id, calls] : threads_) {
        if (thread != NPUPIPE_NONE && id != thread) continue;
        const Call* call =
            std::partition_point(calls.begin(), calls.end(), [&](const Call& each) { return each.end_ns <= start_ns; });
        for (; call != calls.end() && call->end_ns <= end_ns; ++call) {
            const std::int64_t ns = call->end_ns - call->start_ns;
            if (std::pair{ns, core::view(call->name)} > std::pair{longest.ns, core::view(longest.longest)})
                longest = {ns, call->name};
        }
    }
    return longest;
}

void HostCalls::forget_before(std::int64_t time_ns) {
    for (auto& [id, calls] : threads_) {
        for (; !calls.empty() && calls.front().end_ns < time_ns; --count_) calls.pop_front();
    }
    boost::unordered::erase_if(threads_, [](const auto& thread) { return thread.second.empty(); });
}

}  // namespace npupipe::actors
