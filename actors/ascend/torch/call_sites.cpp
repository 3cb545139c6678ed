#include "torch/call_sites.hpp"

#include "torch/torch_steps.hpp"

namespace npupipe::actors {

CallSites::CallSites(TorchOutput& output)
    : output_{output},
      text_count_{output.wants_details() ? std::size_t{TorchRange::text_count} : TorchRange::call_stack + 1U},
      texts_{output.outlet().names()} {}

bool CallSites::describes(const CallSite& site, const TorchRange& range) const {
    for (std::size_t i = 0; i < text_count_; ++i) {
        const std::string_view text = range.texts[i];
        if (site.texts[i] == nullptr ? text.data() != nullptr : text.data() == nullptr || site.texts[i]->first != text)
            return false;
    }
    return site.thread == range.thread && site.process == range.process &&
           site.forward_thread == range.forward_thread && site.is_users == range.is_users &&
           core::view(site.name) == range.name;
}

CallSite& CallSites::acquire(const TorchRange& range) {
    const std::size_t hash = std::hash<std::string_view>{}(range.fields) + (range.forward_thread << 32U | range.thread);
    CallSite*& site = by_hash_[hash];
    if (site == nullptr || !describes(*site, range)) site = &make(range, hash);
    ++site->calls;
    return *site;
}

[[gnu::noinline]] CallSite& CallSites::make(const TorchRange& range, std::size_t hash) {
    if (unused_.empty()) unused_.push_back(&all_.emplace_back());
    CallSite& site = *unused_.back();
    unused_.pop_back();
    const CallSite::Level level = range.is_users ? CallSite::range_level : CallSite::operator_level;
    site = {.name = output_.name_of(range.name),
            .forward_thread = range.forward_thread,
            .thread = range.thread,
            .process = range.process,
            .level = step_number(range.name) ? CallSite::step_level : level,
            .is_users = range.is_users,
            .is_of_autograd = range.name.starts_with("autograd::engine::"),
            .hash = hash};
    for (std::size_t i = 0; i < text_count_; ++i) site.texts[i] = texts_.acquire(range.texts[i]);
    return site;
}

[[gnu::noinline]] void CallSites::forget(CallSite& site) {
    for (SharedTexts::Text text : site.texts) texts_.release(text);
    if (const auto listed = by_hash_.find(site.hash); listed != by_hash_.end() && listed->second == &site)
        by_hash_.erase(listed);
    unused_.push_back(&site);
}

}  // namespace npupipe::actors
