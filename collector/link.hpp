// The connection to a `live` source. What cannot be sent yet waits here, up to a limit, and past that is dropped.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "process/live_protocol.hpp"
#include "process/local_socket.hpp"

namespace npupipe::collector {

namespace live = wire::live;

class Link {
public:
    static constexpr std::size_t max_backlog = 32 << 20;

    explicit Link(wire::LocalSocket socket) : socket_{std::move(socket)} {}

    template <class Message>
    void send(const Message& message, std::string_view rest = {}) {
        live::append(backlog_, message, rest);
    }

    /// These gather a pass's worth, which `end_pass` sends or drops.
    void add(const wire::Channel& channel, std::string_view bytes, std::size_t records = 1);
    void add_gap(const wire::Channel& channel, bool has_lost);
    void count(live::Problem::What what, std::uint64_t count, const std::string& detail = "",
               std::uint32_t device = live::host);
    void end_pass();
    /// The counts go out even if it is full, and no gap is left for the next session.
    void end_session();

    /// Passes are dropped while it is.
    bool is_full() const { return backlog_.size() - sent_ > max_backlog; }
    bool is_drained() const { return backlog_.empty(); }
    /// The records that were dropped without the source knowing yet, or that may be in the backlog.
    std::uint64_t undelivered() const { return dropped_ + waiting_; }

    /// Writes and reads what it can without waiting. Returns whether it wrote anything.
    bool exchange();
    bool is_broken() const { return is_broken_; }
    int descriptor() const { return socket_.descriptor(); }
    /// The latest that the source has sent.
    const std::optional<live::Settings>& settings() const { return settings_; }

private:
    struct Gathered {
        std::string bytes;
        std::uint64_t records = 0;
        std::optional<bool> gap_has_lost;  ///< if one comes before the bytes
    };

    void send_counts();
    void pass_on(const wire::Channel& channel, Gathered& gathered);

    wire::LocalSocket socket_;
    std::map<wire::Channel, Gathered> gathered_;
    std::map<std::tuple<live::Problem::What, std::uint32_t, std::string>, std::uint64_t> problems_;
    std::string backlog_;
    std::size_t sent_ = 0;
    std::uint64_t waiting_ = 0;
    std::uint64_t dropped_ = 0;
    std::string received_;
    std::optional<live::Settings> settings_;
    bool is_broken_ = false;
};

}  // namespace npupipe::collector
