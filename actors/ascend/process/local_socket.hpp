// A Unix stream socket that never blocks, raises no signal, and talks only to its own user.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace npupipe::wire {

class LocalSocket {
public:
    /// Takes the descriptor over.
    explicit LocalSocket(int descriptor = -1) : descriptor_{descriptor} {}
    LocalSocket(LocalSocket&& other) noexcept : descriptor_{other.release()} {}
    LocalSocket& operator=(LocalSocket&& other) noexcept;
    ~LocalSocket();

    /// These three throw std::system_error. A socket's file that nobody listens on is replaced.
    static LocalSocket listen(const std::string& path);
    static LocalSocket connect(const std::string& path);
    static std::pair<LocalSocket, LocalSocket> pair();

    /// One that is not open, if nobody is waiting.
    LocalSocket accept() const;

    bool is_open() const { return descriptor_ >= 0; }
    int descriptor() const { return descriptor_; }
    int release() { return std::exchange(descriptor_, -1); }

    /// How many bytes went or came, which may be none. Nothing once the other side is gone.
    std::optional<std::size_t> send(std::string_view bytes) const;
    std::optional<std::size_t> receive(std::span<char> into) const;
    void wait_for_input(std::chrono::milliseconds timeout) const;

private:
    bool has_own_user() const;

    int descriptor_;
};

}  // namespace npupipe::wire
