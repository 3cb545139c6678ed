// Reads PyPTO's files, one device after another, and sends their rounds on.
#pragma once

#include "pypto/pypto_files.hpp"
#include "pypto/round_writer.hpp"
#include "pypto/swimlane_records.hpp"

namespace npupipe::actors {

class PyptoReader {
public:
    /// What the user has said. Where that is null, empty or 0, the files decide.
    struct Choices {
        const wire::CoreArch* arch;
        std::string topology;
        std::uint32_t cube_cores;
    };

    /// Throws std::runtime_error for a bad topology or architecture, so that no output is touched.
    PyptoReader(const std::filesystem::path& path, const Choices& choices, core::Outlet& outlet);

    /// Emits one batch, or reads one device. Returns false if nothing was left.
    bool step();

private:
    const wire::CoreArch& arch_of(const PyptoFiles& files);
    void read(const PyptoFiles& files);
    void send_swimlane();

    core::Outlet& outlet_;
    std::vector<PyptoFiles> devices_;
    const wire::CoreArch* chosen_arch_;
    const wire::CoreArch* arch_ = nullptr;
    std::uint32_t cube_cores_;
    std::shared_ptr<const Topology> topology_;
    bool has_older_topology_ = false;
    std::optional<SwimlaneRecords> swimlane_;
    RoundWriter writer_{outlet_};
    std::size_t next_ = 0;
};

}  // namespace npupipe::actors
