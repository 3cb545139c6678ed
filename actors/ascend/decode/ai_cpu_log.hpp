// Decodes a device's aicpu.data: the runs of AI CPU kernels, and the communication that they drive.
#pragma once

#include "decode/host_names.hpp"
#include "decode/record_stream.hpp"
#include "decode/records.hpp"
#include "engine/outlet.hpp"

namespace npupipe::actors {

class AiCpuLog {
public:
    static RecordFormat format();
    /// Of DATA_PREPROCESS.AICPU, which has only the runs of kernels.
    static RecordFormat short_format();

    AiCpuLog(const DeviceInfo& device, HostNames& names, core::Outlet& outlet)
        : device_{device}, names_{names}, outlet_{outlet} {}

    void decode(const RecordStream& stream, wire::Bytes records, wire::IdEncoding encoding);
    void decode_short(const RecordStream& stream, wire::Bytes records);

private:
    /// The records of one call of `decode`, and where they go.
    struct Work {
        const RecordStream& stream;
        wire::IdEncoding encoding;
        core::BatchRef runs;
        core::BatchRef reports;
        core::BatchRef phases;

        wire::TaskKey key(std::uint16_t stream_word, std::uint32_t task_word) const {
            return wire::task_key({0, 0, stream_word, static_cast<std::uint16_t>(task_word)}, encoding);
        }
    };

    void decode_record(const std::byte* record, Work& work);
    void decode_run(const std::byte* record, Work& work);
    template <class Run>
    void add_run(const Run& raw, wire::TaskKey key, Work& work);
    void decode_collective(const std::byte* record, Work& work);
    void decode_bound(const std::byte* record, Work& work);
    void decode_transfers(const std::byte* record, Work& work);
    template <std::size_t Phases>
    void decode_turn(const std::byte* record, const std::array<std::string_view, Phases>& phases, Work& work);
    void leave_unread(const Work& work);
    void drop_corrupt(const Work& work);

    std::uint16_t device() const { return static_cast<std::uint16_t>(device_.id); }

    const DeviceInfo& device_;
    HostNames& names_;
    core::Outlet& outlet_;
    bool has_read_names_ = false;
    bool has_unread_records_ = false;
};

}  // namespace npupipe::actors
