#include "engine/inbox.hpp"

#include <algorithm>
#include <utility>

namespace npupipe::core {

Inbox::Input* Inbox::furthest_behind() {
    Input* chosen = nullptr;
    for (Input& input : inputs_) {
        if (input.is_open() && (chosen == nullptr || input.watermark < chosen->watermark)) chosen = &input;
    }
    return chosen != nullptr && chosen->edge->peek() != nullptr ? chosen : nullptr;
}

Inbox::Input* Inbox::earliest_ready() {
    // Totals are sent after all that they sum up, with a later watermark. Looking at the inputs twice makes sure that
    // whoever sees the totals sees those records too, and takes them first. That keeps a sink's output deterministic.
    Input* chosen = nullptr;
    for (int look = 0; look < 2; ++look) {
        for (Input& input : inputs_) {
            const Message* message = input.is_open() ? input.edge->peek() : nullptr;
            if (message != nullptr && (chosen == nullptr || message->time < chosen->edge->peek()->time)) {
                chosen = &input;
            }
        }
        if (chosen == nullptr) break;
    }
    return chosen;
}

std::optional<Message> Inbox::take() {
    Input* input = in_time_order_ || inputs_.size() == 1 ? furthest_behind() : earliest_ready();
    if (input == nullptr) return std::nullopt;
    Message message = input->edge->pop();
    if (message.batch && input->edge->is_worth_waking_sender()) input->on_room();
    input->gave_room |= message.batch != nullptr;
    switch (message.type) {
        case Message::Type::batch:
            break;
        case Message::Type::watermark:
            input->watermark = message.time;
            break;
        case Message::Type::flush:
            input->at_flush = true;
            break;
        case Message::Type::cut_short:
            cut_short_ = true;
            [[fallthrough]];
        case Message::Type::end:
            input->ended = true;
            ++ended_;
            input->watermark = end_of_time;
            break;
    }
    return message;
}

void Inbox::wake_senders() {
    for (Input& input : inputs_) {
        if (std::exchange(input.gave_room, false) && input.edge->sender_waits()) input.on_room();
    }
}

Watermark Inbox::watermark() const {
    Watermark earliest = end_of_time;
    for (const Input& input : inputs_) earliest = std::min(earliest, input.watermark);
    return earliest;
}

bool Inbox::take_flush() {
    if (std::any_of(inputs_.begin(), inputs_.end(), [](const Input& input) { return input.is_open(); })) return false;
    bool flushed = false;
    for (Input& input : inputs_) flushed |= std::exchange(input.at_flush, false);
    return flushed;
}

}  // namespace npupipe::core
