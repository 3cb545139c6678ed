#include "live/connection.hpp"

#include <fmt/core.h>

#include <utility>
#include "process/profapi.hpp"
#include "wire/host_kinds.hpp"

namespace npupipe::actors {
namespace {

namespace live = wire::live;

constexpr std::size_t read_bytes = 256 << 10;
/// More than a collector holds back, with all its names.
constexpr std::size_t max_pass_bytes = 256 << 20;

/// Takes the struct off the front of a message.
template <class Message>
Message cut_message(std::string_view& body) {
    if (body.size() < sizeof(Message)) throw std::runtime_error("it sent a message that is too short");
    const auto message = wire::read<Message>(reinterpret_cast<const std::byte*>(body.data()));
    body.remove_prefix(sizeof message);
    return message;
}

live::Settings::Events events_of(const wire::PmuSide& side) {
    live::Settings::Events events{static_cast<std::uint32_t>(std::min<std::size_t>(side.events.size(), 10))};
    std::copy_n(side.events.begin(), events.count, events.ids.begin());
    return events;
}

}  // namespace

wire::PmuSetup live_pmu(wire::Family family, const std::string& choice) {
    return choice == "none" ? wire::PmuSetup{} : wire::choose_pmu(family, choice);
}

std::optional<core::Watermark> Connection::horizon() const {
    return session_ ? std::optional{session_->horizon()} : std::nullopt;
}

bool Connection::step(Request request) {
    send_request(request);
    if (is_decoding_) {
        is_decoding_ = session().decode();
        if (!is_decoding_ && session().horizon() == core::end_of_time) session_.reset();
        return true;
    }
    if (is_closed_) return false;
    try {
        return take_frames() || receive();
    } catch (const std::exception& error) {
        refusal_ = error.what();
        const std::string detail = fmt::format("process {}: {}", hello_ ? hello_->process : 0, refusal_);
        run_.outlet.account().note(core::reason::process_refused, 1, {.detail = detail});
        close();
        return true;
    }
}

bool Connection::receive() {
    inbox_.erase(0, std::exchange(taken_, 0));
    std::array<char, read_bytes> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init): it is filled next
    const std::optional<std::size_t> received = socket_.receive(chunk);
    inbox_.append(chunk.data(), received.value_or(0));
    if (received > 0U) return is_in_pass_ = true;
    if (received && !is_cut_off_) return false;
    if (session_) {
        run_.outlet.account().note(core::reason::process_vanished, 1,
                                   {.time_ns = std::max<core::Watermark>(session_->horizon(), 0),
                                    .detail = fmt::format("process {}", hello_.value().process)});
    }
    close();
    return true;
}

void Connection::close() {
    is_closed_ = true;
    is_in_pass_ = false;
    socket_ = wire::LocalSocket{};
    if (session_) session_->end(std::nullopt);
    is_decoding_ = session_.has_value();
}

/// Up to the end of a pass.
bool Connection::take_frames() {
    const std::size_t before = taken_;
    while (!is_decoding_ && !is_closed_ && inbox_.size() - taken_ >= sizeof(live::Frame)) {
        std::string_view rest = std::string_view{inbox_}.substr(taken_);
        const auto frame = cut_message<live::Frame>(rest);
        if (frame.bytes > live::max_frame_bytes || frame.type > static_cast<std::uint32_t>(live::Type::end)) {
            throw std::runtime_error("it is no collector of this release");
        }
        if (rest.size() < frame.bytes) break;
        taken_ += sizeof frame + frame.bytes;
        pass_bytes_ += frame.bytes;
        if (pass_bytes_ > max_pass_bytes) throw std::runtime_error("it sent more than 256 MiB at once");
        take(static_cast<live::Type>(frame.type), rest.substr(0, frame.bytes));
    }
    return taken_ != before;
}

LiveSession& Connection::session() {
    if (!session_) throw std::runtime_error("it sent records outside a session");
    return *session_;
}

void Connection::take(live::Type type, std::string_view body) {
    if (hello_.has_value() == (type == live::Type::hello) || (type == live::Type::begin && session_)) {
        throw std::runtime_error("it is no collector of this release");
    }
    switch (type) {
        case live::Type::hello: {
            const auto hello = cut_message<live::Hello>(body);
            return take_hello(hello, body);
        }
        case live::Type::begin:
            session_.emplace(run_, hello_.value(), pmu_, cut_message<live::Begin>(body));
            return;
        case live::Type::bracket:
            return session().add(cut_message<live::Bracket>(body));
        case live::Type::data: {
            const wire::Channel channel = cut_message<live::Data>(body).id.channel();
            return session().add(channel, std::as_bytes(std::span{body}));
        }
        case live::Type::gap: {
            const auto gap = cut_message<live::Gap>(body);
            return session().add_gap(gap.id.channel(), gap.has_lost != 0);
        }
        case live::Type::problem: {
            const auto problem = cut_message<live::Problem>(body);
            return count(problem, body);
        }
        case live::Type::reached:
            if (session_) session_->reach(cut_message<live::Reached>(body).time_ns);
            break;
        case live::Type::end: {
            const auto end = cut_message<live::End>(body);
            was_cut_short_ = end.was_last != 0;
            if (end.was_off != 0) session().end_midway();
            session().end(end.time_ns);
            break;
        }
        case live::Type::settings:
            throw std::runtime_error("it is no collector");
    }
    pass_bytes_ = 0;
    is_in_pass_ = false;
    is_decoding_ = session_.has_value();
}

void Connection::take_hello(const live::Hello& hello, std::string_view refusal) {
    hello_ = hello;
    is_in_pass_ = false;
    if (hello.protocol != live::version) throw std::runtime_error("its collector is of another release");
    if (refusal.empty()) {
        const wire::Chip& chip = wire::chip_of(hello.platform);
        if (!wire::is_collected(chip.log_feed)) {
            throw std::runtime_error("live collection does not work on " + std::string{chip.name} +
                                     ". Profile with msprof or torch_npu, and give that capture to `npupipe export`");
        }
        pmu_ = live_pmu(chip.family, run_.pmu);
        return;
    }
    if (hello.has_device != 0) throw std::runtime_error(std::string{refusal});
    // No loss as such: a shell that starts the application has no use for the vendor's libraries.
    refusal_ = refusal;
    close();
}

void Connection::count(const live::Problem& problem, std::string_view detail) {
    namespace reason = core::reason;
    constexpr std::array reasons{&reason::queue_full,  &reason::link_full,    &reason::channel_failed,
                                 &reason::read_failed, &reason::clock_failed, &reason::record_unused};
    const core::Reason& why = *reasons.at(static_cast<std::size_t>(problem.what));
    const std::int64_t time_ns = session_ ? std::max<core::Watermark>(session_->horizon(), 0) : 0;
    run_.outlet.account().note(why, problem.count, {problem.device, time_ns, detail});
    if (&why == &reason::channel_failed || &why == &reason::clock_failed) {
        run_.last_failure = detail.empty() ? why.summary : detail;
    }
}

void Connection::send_request(Request request) {
    if (!hello_ || is_closed_ || sent_request_ == request) return;
    namespace report = wire::profapi::report;
    const std::uint64_t switches = report::tasks | report::acl_calls | report::communication | report::steps |
                                   (run_.level > 0 ? report::details : 0) |
                                   (pmu_.cube.events.empty() ? 0 : report::counters);
    std::string message;
    live::append(message, live::Settings{switches,
                                         {events_of(pmu_.cube), events_of(pmu_.vector)},
                                         request == Request::on,
                                         request == Request::disconnect});
    // So short a message goes whole, or not at all.
    if (socket_.send(message) != 0U) sent_request_ = request;
}

}  // namespace npupipe::actors
