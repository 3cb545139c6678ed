#include "ledger/account.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace npupipe::core {
namespace {

constexpr std::size_t max_details = 8;

void add_detail(std::vector<std::string>& details, std::string_view detail) {
    if (detail.empty() || details.size() > max_details) return;
    if (std::find(details.begin(), details.end(), detail) != details.end()) return;
    details.emplace_back(details.size() < max_details ? detail : "and more");
}

void add_time(Account::Entry& entry, std::int64_t time_ns) {
    if (time_ns == 0) return;
    entry.first_ns = entry.first_ns == 0 ? time_ns : std::min(entry.first_ns, time_ns);
    entry.last_ns = std::max(entry.last_ns, time_ns);
}

/// "312 task(s) have no end record (device 0, from 14:16:12.804 UTC). They are left out."
std::string warning(const Account::Entry& entry) {
    std::vector<std::string> place;
    if (entry.device != NPUPIPE_NONE) place.push_back(fmt::format("device {}", entry.device));
    if (entry.first_ns > 0) {
        const std::int64_t ms = entry.first_ns / 1'000'000;
        place.push_back(fmt::format("from {:%T}.{:03} UTC", fmt::gmtime(ms / 1000), ms % 1000));
    }
    std::string text = fmt::format("{} {}", entry.dropped + entry.noted, entry.reason->summary);
    if (!place.empty()) text += fmt::format(" ({})", fmt::join(place, ", "));
    if (!entry.details.empty()) text += fmt::format(": {}", fmt::join(entry.details, "; "));
    return fmt::format("{}. {}", text, entry.reason->advice);
}

}  // namespace

Account::Entry& Account::fresh_entry(const Reason& reason, const Place& place) {
    auto entry = std::find_if(fresh_.begin(), fresh_.end(), [&](const Entry& known) {
        return known.reason == &reason && known.device == place.device;
    });
    if (entry == fresh_.end()) entry = fresh_.insert(entry, {&reason, place.device, 0, 0});
    add_time(*entry, place.time_ns);
    add_detail(entry->details, place.detail);
    return *entry;
}

void Account::drop(const Reason& reason, std::uint64_t count, const Place& place) {
    if (count > 0) fresh_entry(reason, place).dropped += count;
}

void Account::note(const Reason& reason, std::uint64_t count, const Place& place) {
    if (count > 0) fresh_entry(reason, place).noted += count;
}

void Account::forgive(std::initializer_list<const Reason*> reasons, const Reason& instead, std::int64_t before_ns) {
    for (Entry& entry : fresh_) {
        const bool is_listed = std::find(reasons.begin(), reasons.end(), entry.reason) != reasons.end();
        if (is_listed && entry.last_ns < before_ns) entry.reason = &instead;
    }
}

void Account::publish(const std::vector<Entry>& entries) {
    const std::scoped_lock lock{mutex_};
    for (const Entry& fresh : entries) {
        const auto total = std::find_if(settled_.begin(), settled_.end(),
                                        [&](const Entry& known) { return known.reason == fresh.reason; });
        if (total == settled_.end()) {
            settled_.push_back(fresh);
            continue;
        }
        if (total->device != fresh.device) total->device = NPUPIPE_NONE;
        total->dropped += fresh.dropped;
        total->noted += fresh.noted;
        add_time(*total, fresh.first_ns);
        add_time(*total, fresh.last_ns);
        for (const std::string& detail : fresh.details) add_detail(total->details, detail);
    }
}

std::vector<Account::Entry> Account::settle() {
    if (!fresh_.empty()) publish(fresh_);
    return std::exchange(fresh_, {});
}

void Account::add(const Account& other) {
    for (Tally Account::*tally : {&Account::in, &Account::created, &Account::out, &Account::consumed, &Account::tasks})
        this->*tally += (other.*tally).get();
    std::unique_lock lock{other.mutex_};
    const std::vector<Entry> entries = other.settled_;
    lock.unlock();
    publish(entries);
}

void Account::add_to(Report& report, const std::string& name, const std::string& type) const {
    report.components.push_back({name, type, in.get(), created.get(), out.get(), consumed.get()});
    ComponentReport& component = report.components.back();
    report.tasks += tasks.get();
    const std::scoped_lock lock{mutex_};
    for (const Entry& entry : settled_) {
        const std::string key{entry.reason->name};
        if (entry.dropped > 0) component.dropped[key] = entry.dropped;
        if (entry.noted > 0) component.noted[key] = entry.noted;
        if (entry.reason->severity == NPUPIPE_LOST) report.lost[key] += entry.dropped + entry.noted;
        // A failure is told once, as an error.
        if (entry.reason->severity != NPUPIPE_SKIPPED && entry.reason != &reason::component_failed) {
            report.warnings.push_back(warning(entry));
        }
    }
}

}  // namespace npupipe::core
