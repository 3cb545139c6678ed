// The source's end of one collector's connection: it reads the messages, and answers with the settings.
#pragma once

#include <optional>
#include <string>

#include "live/session.hpp"
#include "process/local_socket.hpp"

namespace npupipe::actors {

/// What the source wants of all collectors.
enum class Request : std::uint8_t { off, on, disconnect };

class Connection {
public:
    Connection(wire::LocalSocket socket, LiveRun& run) : socket_{std::move(socket)}, run_{run} {}

    /// Does a bounded piece of work. Returns whether there was any.
    bool step(Request request);
    /// Sends the request, unless the collector knows it.
    void send_request(Request request);
    /// Treats the collector as gone, once what it has sent is read.
    void cut_off() { is_cut_off_ = true; }

    bool is_over() const { return is_closed_ && !session_; }
    bool has_hello() const { return hello_.has_value(); }
    /// Whether it was still collecting when it was told to disconnect.
    bool was_cut_short() const { return was_cut_short_; }
    /// Whether the rest of a pass is on its way.
    bool is_in_pass() const { return is_in_pass_; }
    /// Why it cannot collect, or was turned away.
    const std::string& refusal() const { return refusal_; }
    /// The time up to which its session has delivered, if it has one.
    std::optional<core::Watermark> horizon() const;
    const wire::LocalSocket& socket() const { return socket_; }

private:
    bool receive();
    bool take_frames();
    void take(wire::live::Type type, std::string_view body);
    void take_hello(const wire::live::Hello& hello, std::string_view refusal);
    void count(const wire::live::Problem& problem, std::string_view detail);
    void close();
    LiveSession& session();

    wire::LocalSocket socket_;
    LiveRun& run_;
    std::string inbox_;
    std::size_t taken_ = 0;
    std::size_t pass_bytes_ = 0;
    std::optional<wire::live::Hello> hello_;
    wire::PmuSetup pmu_;
    std::optional<Request> sent_request_;
    std::optional<LiveSession> session_;
    std::string refusal_;
    bool was_cut_short_ = false;
    bool is_decoding_ = false;
    bool is_in_pass_ = false;
    bool is_cut_off_ = false;
    bool is_closed_ = false;
};

/// The events of a `pmu` option, for a chip. Throws std::invalid_argument with the valid groups.
wire::PmuSetup live_pmu(wire::Family family, const std::string& choice);

}  // namespace npupipe::actors
