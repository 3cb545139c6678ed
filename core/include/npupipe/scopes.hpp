// The host scope profiler: mark stretches of your own code, and a `host_scopes` source streams them into a pipeline.
// Any thread may call anything here, but no signal handler. Nothing throws, and nothing waits for the pipeline.
#pragma once

#include <npupipe/plugin.h>

#include <atomic>
#include <cstdint>
#include <string_view>

namespace npupipe::scopes {

/// What is recorded. Combine them with `|`.
enum class Feature : std::uint32_t {
    scopes = 1 << 0,    ///< scopes of types that launch nothing
    launches = 1 << 1,  ///< scopes of launching types
    marks = 1 << 2,     ///< instants and step marks
    calls = 1 << 3,     ///< API spans and model events
    details = 1 << 4,   ///< operators, tensors, contexts, fusions, graph ids and streams
    memory = 1 << 5,    ///< task memory and static operator memory
    all = (1 << 6) - 1,
};

constexpr Feature operator|(Feature a, Feature b) {
    return static_cast<Feature>(static_cast<std::uint32_t>(a) | static_cast<std::uint32_t>(b));
}

namespace detail {
struct Text;
/// The features that are enabled, while a source records; else 0. All threads read it, so it has cache lines to itself.
struct alignas(128) Active {
    std::atomic<std::uint32_t> features;
};
NPUPIPE_EXPORT extern Active active;
}  // namespace detail

/// These hold for the whole process, with or without a source. All features are enabled at first.
NPUPIPE_EXPORT void enable(Feature features) noexcept;
NPUPIPE_EXPORT void disable(Feature features) noexcept;

/// Whether any of them is being recorded: it is enabled, and a `host_scopes` source exists.
inline bool is_on(Feature features) noexcept {
    return (detail::active.features.load(std::memory_order_relaxed) & static_cast<std::uint32_t>(features)) != 0;
}

/// Lets the `host_scopes` source deliver what it has and end, while the pipeline's other sources run to their own end.
NPUPIPE_EXPORT void end_recording() noexcept;

/// A string in the process's registry, which keeps it for good. Equal text gives equal names.
class NPUPIPE_EXPORT Name {
public:
    /// No name, which is what empty text gives too.
    constexpr Name() = default;
    /// Past the registry's limits, the name is a placeholder, and the ledger counts each use of it.
    explicit Name(std::string_view text) noexcept;

    std::string_view text() const noexcept;
    const detail::Text* raw() const noexcept { return text_; }
    friend bool operator==(Name, Name) = default;

private:
    const detail::Text* text_ = nullptr;
};

/// Whether the scopes of a type put work on a device.
enum class Launching : bool { no, yes };

/// A kind of work, such as "Tiling". Summaries have a row for each. Make it once, and keep it.
class Type {
public:
    explicit Type(std::string_view name, Launching launching = Launching::no) noexcept
        : name_{name}, feature_{launching == Launching::yes ? Feature::launches : Feature::scopes} {}

    Name name() const noexcept { return name_; }
    bool is_launching() const noexcept { return feature_ == Feature::launches; }
    /// The one that its scopes need.
    Feature feature() const noexcept { return feature_; }
    friend bool operator==(Type, Type) = default;

private:
    Name name_;
    Feature feature_;
};

/// A point in a training or inference step.
enum class Step : std::uint8_t { begin, forward_begin, backward_end, end };

namespace detail {
/// Returns the time, or 0 if the scope cannot be recorded.
NPUPIPE_EXPORT std::int64_t open() noexcept;
NPUPIPE_EXPORT void close(std::int64_t start, Type type, Name name) noexcept;
NPUPIPE_EXPORT void instant(Type type, Name name) noexcept;
NPUPIPE_EXPORT void mark_step(Step point, std::uint64_t step, std::uint32_t model) noexcept;
}  // namespace detail

/// Records its own lifetime as one span, if its type's feature is on when it opens.
class Scope {
public:
    [[nodiscard]] explicit Scope(Type type, Name name = {}) noexcept : type_{type}, name_{name} {
        if (is_on(type.feature())) start_ = detail::open();
    }
    /// Looks the name up only when on, and before it reads the clock.
    [[nodiscard]] Scope(Type type, std::string_view name) noexcept : type_{type} {
        if (!is_on(type.feature())) return;
        name_ = Name{name};
        start_ = detail::open();
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
        if (is_recording()) detail::close(start_, type_, name_);
    }

    bool is_recording() const noexcept { return start_ != 0; }

    void set_name(Name name) noexcept { name_ = name; }
    void set_name(std::string_view name) noexcept {
        if (is_recording()) name_ = Name{name};
    }

private:
    Type type_;
    Name name_;
    std::int64_t start_ = 0;
};

/// Records a span without length.
inline void instant(Type type, Name name = {}) noexcept {
    if (is_on(Feature::marks)) detail::instant(type, name);
}
inline void instant(Type type, std::string_view name) noexcept {
    if (is_on(Feature::marks)) detail::instant(type, Name{name});
}

/// Records that the host has reached this point of a step.
inline void mark_step(Step point, std::uint64_t step, std::uint32_t model = NPUPIPE_NONE) noexcept {
    if (is_on(Feature::marks)) detail::mark_step(point, step, model);
}

}  // namespace npupipe::scopes
