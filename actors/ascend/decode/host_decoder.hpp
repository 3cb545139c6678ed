// Decodes the host's channels: launches, operator details and spans.
#pragma once

#include <map>
#include <memory>

#include "decode/decoder.hpp"
#include "decode/host_names.hpp"
#include "decode/record_stream.hpp"
#include "engine/outlet.hpp"
#include "wire/host_records.hpp"

namespace npupipe::actors {

/// Within a stretch of time the spans go out after all that they can enclose.
class HostDecoder final : public Decoder {
public:
    /// Decoders whose spans go to the same sinks share the count that numbers them.
    HostDecoder(std::shared_ptr<const CaptureInfo> capture, core::Outlet& outlet, std::uint64_t* spans = nullptr);

    bool wants(const wire::Channel& channel) const override;
    void add(const wire::Channel& channel, std::unique_ptr<ByteSource> source) override;
    core::Watermark safe_until(core::Watermark horizon) override;
    void decode(core::Watermark until) override;

    HostNames& names() { return names_; }

    /// How many it has seen launched.
    std::uint64_t kernels() const { return kernels_; }

private:
    /// One record to decode, and the batch that takes the result.
    struct Input {
        const std::byte* record;
        const wire::Channel& channel;
        const RecordStream& stream;
        core::Batch& batch;
    };

    template <class Record, void (HostDecoder::*Decode)(const Input&)>
    void emit(std::initializer_list<wire::Feed> feeds, core::Watermark until);
    template <void (HostDecoder::*Decode)(const Input&)>
    void decode_each(Input input, const std::byte* end);
    void emit_gaps();
    void emit_table_records(core::Watermark until);

    void decode_launch(const Input& input);
    void decode_basic_info(const Input& input);
    void decode_attributes(const Input& input);
    void decode_copy(const Input& input);
    void decode_tensors(const Input& input);
    void decode_contexts(const Input& input);
    void decode_collective(const Input& input);
    void decode_transfer(const Input& input);
    void decode_filled_streams(const Input& input);
    void decode_graph_stream(const Input& input);
    void decode_graph_kernel(const Input& input);
    void decode_xpu_run(const Input& input);
    void decode_span(const Input& input);

    template <class Info>
    OperatorInfo operator_info(const Info& info, const Input& input);
    template <std::size_t Capacity>
    Few<npupipe_tensor, Capacity> tensors(const std::byte* first, std::uint32_t count);
    void drop_corrupt(const Input& input);

    std::shared_ptr<const CaptureInfo> capture_;
    core::Outlet& outlet_;
    HostNames names_;
    std::map<wire::Channel, RecordStream> streams_;
    std::vector<TransferDetail> context_ranges_;  ///< they share a file with the contexts of kernels
    std::uint64_t kernels_ = 0;
    std::uint64_t own_spans_ = 0;
    std::uint64_t& spans_;
};

}  // namespace npupipe::actors
