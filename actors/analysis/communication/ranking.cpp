#include "communication/ranking.hpp"

#include <algorithm>

namespace npupipe::actors::communication {

void Ranking::add(std::string_view name, Link link, const Traffic& traffic) {
    Entry entry{std::string{name}, link, traffic};
    const double speed = traffic.gb_per_s();
    total_ += traffic;
    if (count_ == 0 || speed > fastest_.traffic.gb_per_s()) fastest_ = entry;

    const auto is_no_slower = [&](const Entry& other) { return other.traffic.gb_per_s() >= speed; };
    slowest_.insert(std::find_if(slowest_.begin(), slowest_.end(), is_no_slower), entry);
    if (slowest_.size() > 3) slowest_.pop_back();

    if (sample_.size() == max_sample && count_ % stride_ == 0) {
        for (std::size_t i = 1; i < max_sample / 2; ++i) sample_[i] = std::move(sample_[2 * i]);
        sample_.resize(max_sample / 2);
        stride_ *= 2;
    }
    if (count_++ % stride_ == 0) sample_.push_back(std::move(entry));
}

std::vector<std::pair<const char*, Ranking::Entry>> Ranking::places() && {
    std::stable_sort(sample_.begin(), sample_.end(),
                     [](const Entry& a, const Entry& b) { return a.traffic.gb_per_s() > b.traffic.gb_per_s(); });
    std::vector<std::pair<const char*, Entry>> places{{"top1", fastest_},
                                                      {"middle", sample_[sample_.size() / 2]},
                                                      {"bottom1", slowest_[0]},
                                                      {"total", {"", fastest_.link, total_}}};
    if (slowest_.size() > 1) places.emplace_back("bottom2", slowest_[1]);
    if (slowest_.size() > 2) places.emplace_back("bottom3", slowest_[2]);
    return places;
}

}  // namespace npupipe::actors::communication
