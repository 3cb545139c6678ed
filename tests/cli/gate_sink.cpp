// A sink that holds a run still, so that a test can act in the middle of it.
#include <npupipe/sink.hpp>

#include <cstdio>
#include <filesystem>
#include <thread>

/// At its first tasks it prints "at the gate", and waits until the file `open` exists in its folder.
class Gate final : public npupipe::Sink {
public:
    static constexpr npupipe::Option dir{"dir", npupipe::required<std::string_view>, "Where to look for `open`"};

    explicit Gate(const npupipe::Options& options) : key_{std::filesystem::path{options[dir]} / "open"} {}

    void on_tasks(npupipe::Batch<npupipe::Task> /*tasks*/) override {
        if (exists(key_)) return;
        std::puts("at the gate");
        std::fflush(stdout);
        while (!exists(key_)) std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }

private:
    std::filesystem::path key_;
};

NPUPIPE_SINK(Gate, "gate", Gate::dir)
