#include "link.hpp"
#include <utility>

namespace npupipe::collector {

void Link::add(const wire::Channel& channel, std::string_view bytes, std::size_t records) {
    constexpr std::size_t large = 1 << 20;
    Gathered& gathered = gathered_[channel];
    gathered.bytes += bytes;
    gathered.records += records;
    if (gathered.bytes.size() >= large) pass_on(channel, gathered);
}

void Link::add_gap(const wire::Channel& channel, bool has_lost) {
    Gathered& gathered = gathered_[channel];
    pass_on(channel, gathered);
    gathered.gap_has_lost = has_lost || gathered.gap_has_lost.value_or(false);
}

void Link::count(live::Problem::What what, std::uint64_t count, const std::string& detail, std::uint32_t device) {
    if (count > 0) problems_[{what, device, detail}] += count;
}

void Link::pass_on(const wire::Channel& channel, Gathered& gathered) {
    if (is_full()) {
        if (gathered.records > 0) gathered.gap_has_lost = true;
        dropped_ += gathered.records;
    } else {
        const live::ChannelId id = live::ChannelId::of(channel);
        if (gathered.gap_has_lost) send(live::Gap{id, *std::exchange(gathered.gap_has_lost, std::nullopt)});
        if (!gathered.bytes.empty()) send(live::Data{id}, gathered.bytes);
        waiting_ += gathered.records;
    }
    gathered.bytes.clear();
    gathered.records = 0;
}

void Link::end_pass() {
    for (auto& [channel, gathered] : gathered_) pass_on(channel, gathered);
    if (!is_full()) send_counts();
}

void Link::end_session() {
    end_pass();
    send_counts();
    gathered_.clear();
    send(live::End{live::now_ns(), settings_.value().is_on == 0 ? 1U : 0U, settings_.value().is_last});
}

void Link::send_counts() {
    waiting_ += dropped_;  // until the count has gone out
    count(live::Problem::What::link_full, std::exchange(dropped_, 0));
    for (const auto& [key, count] : std::exchange(problems_, {})) {
        const auto& [what, device, detail] = key;
        send(live::Problem{count, what, device}, detail);
    }
}

bool Link::exchange() {
    const std::optional<std::size_t> sent = is_drained() ? 0 : socket_.send(std::string_view{backlog_}.substr(sent_));
    sent_ += sent.value_or(0);
    if (sent_ == backlog_.size()) waiting_ = 0;
    if (sent_ > backlog_.size() / 2) backlog_.erase(0, std::exchange(sent_, 0));

    std::array<char, 4096> chunk{};
    const std::optional<std::size_t> received = socket_.receive(chunk);
    received_.append(chunk.data(), received.value_or(0));
    for (constexpr std::size_t size = sizeof(live::Frame) + sizeof(live::Settings); received_.size() >= size;) {
        settings_ = wire::read<live::Settings>(reinterpret_cast<const std::byte*>(&received_[sizeof(live::Frame)]));
        received_.erase(0, size);
    }
    is_broken_ |= !sent || !received;
    return sent > 0U;
}

}  // namespace npupipe::collector
