#include "advice/transfer_signs.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

constexpr std::size_t contention_rule = rule_with(Sign::contended_copy);

// Both are from msprof-analyze's advisor.
constexpr double usual_gb_per_s = 18;  ///< a link's best rate is taken to be at least this
constexpr double slow_share = 0.8;     ///< of the best rate

bool shows_sign(const AdviceRule& rule, const TransferSigns::Transfer& transfer) {
    const auto limit = static_cast<std::uint64_t>(rule.limit);
    if (transfer.uses_rdma) {
        return (rule.sign == Sign::small_rdma && transfer.bytes < limit) ||
               (rule.sign == Sign::slow_rdma && transfer.end_ns - transfer.start_ns > rule.limit);
    }
    return (rule.sign == Sign::small_copy && transfer.bytes < limit) ||
           (rule.sign == Sign::unaligned_copy && transfer.bytes > limit && transfer.bytes % limit != 0);
}

}  // namespace

void TransferSigns::count(std::size_t rule, const Transfer& transfer) {
    const std::int64_t from_ns = std::max(until_ns_[rule], transfer.start_ns);
    until_ns_[rule] = std::max(from_ns, transfer.end_ns);
    Traffic& traffic = traffic_[{rule, transfer.collective, transfer.link}];
    ++traffic.count;
    traffic.bytes += static_cast<double>(transfer.bytes);
    traffic.ns += static_cast<double>(transfer.end_ns - transfer.start_ns);
    traffic.busy_ns += until_ns_[rule] - from_ns;
}

void TransferSigns::judge(const Transfer& transfer, bool is_contended) {
    if (is_contended) return count(contention_rule, transfer);
    for (std::size_t rule = 0; rule < advice_rules.size(); ++rule) {
        if (shows_sign(advice_rules[rule], transfer)) count(rule, transfer);
    }
}

void TransferSigns::add(const Transfer& transfer) {
    constexpr std::size_t max_open = 64;
    const std::int64_t ns = transfer.end_ns - transfer.start_ns;
    if (ns <= 0) return;
    if (transfer.bytes < static_cast<std::uint64_t>(advice_rules[contention_rule].limit)) return judge(transfer, false);
    double& best = best_gb_per_s_[transfer.link];
    best = std::max(best, static_cast<double>(transfer.bytes) / static_cast<double>(ns));
    close_until(transfer.start_ns);
    if (transfer.uses_rdma || open_.size() == max_open) return judge(transfer, false);
    const std::int64_t beside_ns = std::min(computing_until_ns_, transfer.end_ns) - transfer.start_ns;
    open_.push_back({transfer, std::max<std::int64_t>(beside_ns, 0)});
}

void TransferSigns::add_computing(const TaskFacts& kernel) {
    close_until(kernel.start_ns);
    const std::int64_t from_ns = std::max(kernel.start_ns, computing_until_ns_);
    for (Open& open : open_)
        open.beside_computing_ns += std::max<std::int64_t>(std::min(kernel.end_ns, open.transfer.end_ns) - from_ns, 0);
}

void TransferSigns::close_until(std::int64_t time_ns) {
    const auto has_ended = [&](const Open& open) { return open.transfer.end_ns <= time_ns; };
    for (const Open& open : open_) {
        if (has_ended(open))
            judge(open.transfer, open.beside_computing_ns > (open.transfer.end_ns - open.transfer.start_ns) / 4);
    }
    std::erase_if(open_, has_ended);
}

void TransferSigns::finish(std::uint32_t device, RuleCosts& costs) {
    close_until(INT64_MAX);
    if (communication_ns_ <= 0) return;
    const double exposed =
        std::clamp(static_cast<double>(busy_ns_ - computing_ns_) / static_cast<double>(communication_ns_), 0.0, 1.0);
    for (const auto& [key, traffic] : traffic_) {
        const auto& [rule, collective, link] = key;
        const double speed = traffic.bytes / traffic.ns / std::max(best_gb_per_s_[link], usual_gb_per_s);
        if (speed >= slow_share) continue;
        const double ns = static_cast<double>(traffic.busy_ns) * (1 - speed) * exposed;
        costs.add(device, rule, core::view(collective), {traffic.count, static_cast<std::int64_t>(ns)});
    }
}

}  // namespace npupipe::actors
