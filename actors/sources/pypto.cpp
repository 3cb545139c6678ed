#include "sources/pypto.hpp"

#include "pypto/folder_reader.hpp"

namespace npupipe::actors {
namespace {

constexpr Option path{"path", required<std::string_view>,
                      "PyPTO's output folder, a capture with its records, or a folder above exactly one"};
constexpr auto arch =
    Option{"arch", "auto",
           "The architecture, which sets the length of a tick. It is needed where the files do not show it"}
        .among("auto|DAV_2201|DAV_3510");
constexpr Option topology{
    "topology", "",
    "The file of dependencies (dyn_topo.txt, topo.json or deps.json), or none. By default the folder's own"};
constexpr auto cube_cores =
    Option{"cube_cores", 0,
           "How many cube cores were in use, each with two vector cores. By default as the stage times say, or else as "
           "far as cores ran tasks"}
        .between(0, max_core_index / 3);

class Pypto final : public core::Actor {
public:
    Pypto(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          reader_{options[path],
                  {core_arch_named(options[arch]), std::string{options[topology]},
                   static_cast<std::uint32_t>(options[cube_cores])},
                  outlet} {}

    core::Work work() override { return !is_stopped_ && reader_.step() ? core::Work::more : core::Work::done; }

    void on_stop() override {
        is_stopped_ = true;
        outlet_.cut_short();
    }

private:
    core::Outlet& outlet_;
    PyptoReader reader_;
    bool is_stopped_ = false;
};

}  // namespace

core::ComponentType pypto_type() {
    return {
        .name = "pypto",
        .help = "Reads what ran on each core inside a PyPTO operator: leaf tasks, dependencies, stages and counters.",
        .role = core::Role::source,
        .options = {path.raw(), arch.raw(), topology.raw(), cube_cores.raw()},
        .produces = core::timed_records,
        .make = core::make_actor<Pypto>,
    };
}

}  // namespace npupipe::actors
