#include "sources/ge_dump.hpp"

#include "scopes/dump_reader.hpp"

namespace npupipe::actors {
namespace {

constexpr Option path{"path", required<std::string_view>, "A ge_profiling_<pid>.txt, or a log that holds dumps"};
constexpr auto dump =
    Option{"dump", -1, "Which of the file's dumps to read, from 0; -1 for all"}.between(-1, INT32_MAX);

class GeDump final : public core::Actor {
public:
    GeDump(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          reader_{std::string{options[path]},
                  options[dump] < 0 ? std::nullopt : std::optional<std::uint64_t>{options[dump]}, outlet} {}

    core::Work work() override {
        if (is_stopped_) return core::Work::done;
        reader_.step();
        return reader_.has_ended() ? core::Work::done : core::Work::more;
    }

    void on_stop() override {
        is_stopped_ = !reader_.has_ended();
        if (is_stopped_) outlet_.cut_short();
    }

private:
    core::Outlet& outlet_;
    DumpReader reader_;
    bool is_stopped_ = false;
};

}  // namespace

core::ComponentType ge_dump_type() {
    return {
        .name = "ge_dump",
        .help = "Reads the text dumps of the graph engine's host profiler, as spans.",
        .role = core::Role::source,
        .options = {path.raw(), dump.raw()},
        .produces = core::timed_records,
        .make = core::make_actor<GeDump>,
    };
}

}  // namespace npupipe::actors
