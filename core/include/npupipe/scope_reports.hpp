// What a framework can tell the host scope profiler about the work that it launches: fill in a struct, and `report` it.
// Text and lists are copied during the call. Empty text, and an id of NPUPIPE_NONE, are left out of the output.
#pragma once

#include <npupipe/scopes.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace npupipe::scopes {

/// A reading of the profiler's clock.
enum class Time : std::int64_t {};
NPUPIPE_EXPORT Time now() noexcept;

/// The layer that a call belongs to, as in a capture.
enum class Level : std::uint8_t { acl, node, communication, runtime };

/// A call that ends as it is reported.
struct ApiSpan {
    static constexpr Feature feature = Feature::calls;
    Level level = Level::acl;
    std::string_view name;
    std::string_view item;  ///< what it worked on
    Time start{};           ///< from `now`. Without it the span has no length
};

/// Something that a model did, such as "ModelLoad" or "Execute". It ends as it is reported.
struct ModelEvent {
    static constexpr Feature feature = Feature::calls;
    std::string_view name;
    std::uint32_t model = NPUPIPE_NONE;
    std::uint64_t step = 0;  ///< from 1; 0 for none
    Time start{};            ///< from `now`. Without it the event has no length
};

struct OperatorInfo {
    static constexpr Feature feature = Feature::details;
    std::string_view name;
    std::string_view type;       ///< such as "MatMulV2"
    std::string_view core_type;  ///< such as "AI_CORE"
    std::uint32_t block_count = NPUPIPE_NONE;
    std::uint32_t mix_block_count = NPUPIPE_NONE;
    bool is_dynamic = false;
    bool is_hf32 = false;
};

/// One input or output of an operator.
struct TensorInfo {
    static constexpr Feature feature = Feature::details;
    std::string_view op_name;
    bool is_output = false;
    std::uint32_t index = 0;
    std::string_view data_type;  ///< such as "FLOAT16"
    std::string_view format;     ///< such as "ND"
    std::span<const std::int64_t> shape;
};

/// The contexts of a mixed or FFTS+ operator.
struct ContextInfo {
    static constexpr Feature feature = Feature::details;
    std::string_view op_name;
    std::span<const std::uint32_t> contexts;
};

/// An operator that replaces several others.
struct FusionInfo {
    static constexpr Feature feature = Feature::details;
    std::string_view op_name;
    std::span<const std::string_view> original_ops;
    std::uint32_t model = NPUPIPE_NONE;
    std::int64_t input_bytes = 0;
    std::int64_t output_bytes = 0;
    std::int64_t weight_bytes = 0;
    std::int64_t workspace_bytes = 0;
};

/// The model that a graph was compiled to.
struct GraphInfo {
    static constexpr Feature feature = Feature::details;
    std::uint32_t graph = NPUPIPE_NONE;
    std::uint32_t model = NPUPIPE_NONE;
    std::string_view model_name;
};

/// The device's streams that carry one stream of a graph.
struct StreamInfo {
    static constexpr Feature feature = Feature::details;
    std::uint32_t model = NPUPIPE_NONE;
    std::uint32_t logical_stream = NPUPIPE_NONE;
    std::span<const std::uint32_t> physical_streams;
};

/// An allocation or a release of device memory.
struct TaskMemory {
    static constexpr Feature feature = Feature::memory;
    std::string_view op_name;
    std::uint32_t device = NPUPIPE_NONE;
    std::uint64_t address = 0;
    std::int64_t bytes = 0;  ///< negative for a release
    std::int64_t total_allocated_bytes = 0;
    std::int64_t total_reserved_bytes = 0;
};

/// Memory that a static graph plans for an operator.
struct StaticMemory {
    static constexpr Feature feature = Feature::memory;
    std::string_view op_name;
    std::uint32_t graph = NPUPIPE_NONE;
    std::int64_t bytes = 0;
    std::uint32_t first_node = NPUPIPE_NONE;  ///< it is in use from this node of the graph to the last
    std::uint32_t last_node = NPUPIPE_NONE;
    std::int64_t total_allocated_bytes = 0;
};

namespace detail {
NPUPIPE_EXPORT void write(const ApiSpan& call) noexcept;
NPUPIPE_EXPORT void write(const ModelEvent& event) noexcept;
NPUPIPE_EXPORT void write(const OperatorInfo& info) noexcept;
NPUPIPE_EXPORT void write(const TensorInfo& info) noexcept;
NPUPIPE_EXPORT void write(const ContextInfo& info) noexcept;
NPUPIPE_EXPORT void write(const FusionInfo& info) noexcept;
NPUPIPE_EXPORT void write(const GraphInfo& info) noexcept;
NPUPIPE_EXPORT void write(const StreamInfo& info) noexcept;
NPUPIPE_EXPORT void write(const TaskMemory& memory) noexcept;
NPUPIPE_EXPORT void write(const StaticMemory& memory) noexcept;
}  // namespace detail

/// Records any of the structs above, if its feature is on.
template <class Description>
void report(const Description& description) noexcept {
    if (is_on(Description::feature)) detail::write(description);
}

}  // namespace npupipe::scopes
