// Write a sink as a C++ class, and export it with NPUPIPE_SINK. A plugin links nothing of npupipe.
#pragma once

#include <npupipe/plugin.h>
#include <npupipe/jobs.hpp>
#include <npupipe/options.hpp>
#include <npupipe/records.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <exception>
#include <string_view>
#include <type_traits>

namespace npupipe {

enum class Ending : std::uint8_t {
    ended,      ///< the input came to its end
    cut_short,  ///< the run was interrupted, or failed upstream: do not let the output look finished
};

/// Override what you need: a plugin's sink gets only the kinds whose function it overrides. Calls never overlap, but
/// may come from different threads. Records are valid during the call. An exception fails the run with its message,
/// and only the destructor is called after it.
class Sink {
public:
    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    /// Comes before the tasks and spans of its capture. Other sources than captures have none.
    virtual void on_capture(Capture /*capture*/) {}
    virtual void on_tasks(Batch<Task> /*tasks*/) {}
    virtual void on_spans(Batch<Span> /*spans*/) {}
    /// PyTorch's operators, ranges, steps, task queue, Python frames and garbage collections.
    virtual void on_framework_spans(Batch<Span> /*spans*/) {}
    virtual void on_core_tasks(Batch<CoreTask> /*tasks*/) {}
    virtual void on_losses(Batch<Loss> /*losses*/) {}
    virtual void on_table(Table /*table*/) {}

    /// The embedding program asked that all records so far take effect.
    virtual void flush() {}
    /// There are no more records. Not called when a stop runs past its deadline.
    virtual void finish(Ending /*ending*/) {}
};

namespace detail {

/// A bit for each kind whose function `T` overrides. An override that is private fails the test too, as it should.
template <class T>
constexpr std::uint32_t wanted_kinds() {
    constexpr bool no_capture = requires { requires std::same_as<decltype(&T::on_capture), void (Sink::*)(Capture)>; };
    constexpr bool no_tasks = requires { requires std::same_as<decltype(&T::on_tasks), void (Sink::*)(Batch<Task>)>; };
    constexpr bool no_spans = requires { requires std::same_as<decltype(&T::on_spans), void (Sink::*)(Batch<Span>)>; };
    constexpr bool no_loss = requires { requires std::same_as<decltype(&T::on_losses), void (Sink::*)(Batch<Loss>)>; };
    constexpr bool no_tables = requires { requires std::same_as<decltype(&T::on_table), void (Sink::*)(Table)>; };
    constexpr bool no_cores = requires {
        requires std::same_as<decltype(&T::on_core_tasks), void (Sink::*)(Batch<CoreTask>)>;
    };
    constexpr bool no_framework = requires {
        requires std::same_as<decltype(&T::on_framework_spans), void (Sink::*)(Batch<Span>)>;
    };
    const auto unless = [](bool unwanted, npupipe_kind kind) { return unwanted ? 0U : 1U << kind; };
    return unless(no_capture, NPUPIPE_KIND_CAPTURE) | unless(no_tasks, NPUPIPE_KIND_TASK) |
           unless(no_spans, NPUPIPE_KIND_SPAN) | unless(no_loss, NPUPIPE_KIND_LOSS) |
           unless(no_tables, NPUPIPE_KIND_TABLE) | unless(no_cores, NPUPIPE_KIND_CORE_TASK) |
           unless(no_framework, NPUPIPE_KIND_FRAMEWORK_SPAN);
}

inline void deliver(Sink& sink, const npupipe_batch& batch) {
    switch (batch.kind) {
        case NPUPIPE_KIND_CAPTURE:
            for (const Capture capture : Batch<Capture>{batch}) sink.on_capture(capture);
            break;
        case NPUPIPE_KIND_TASK:
            sink.on_tasks(Batch<Task>{batch});
            break;
        case NPUPIPE_KIND_SPAN:
            sink.on_spans(Batch<Span>{batch});
            break;
        case NPUPIPE_KIND_FRAMEWORK_SPAN:
            sink.on_framework_spans(Batch<Span>{batch});
            break;
        case NPUPIPE_KIND_CORE_TASK:
            sink.on_core_tasks(Batch<CoreTask>{batch});
            break;
        case NPUPIPE_KIND_LOSS:
            sink.on_losses(Batch<Loss>{batch});
            break;
        case NPUPIPE_KIND_TABLE:
            for (const Table table : Batch<Table>{batch}) sink.on_table(table);
            break;
        default:
            break;
    }
}

// The functions of an npupipe_sink_type whose instances are `Sink*`.

inline const char* consume(void* sink, const npupipe_batch* batch) noexcept {
    return guarded([&] { deliver(*static_cast<Sink*>(sink), *batch); });
}

inline const char* flush(void* sink) noexcept {
    return guarded([&] { static_cast<Sink*>(sink)->flush(); });
}

inline const char* finish(void* sink, std::uint32_t ending) noexcept {
    const Ending how = ending == NPUPIPE_ENDED ? Ending::ended : Ending::cut_short;
    return guarded([&] { static_cast<Sink*>(sink)->finish(how); });
}

inline void destroy(void* sink) noexcept { delete static_cast<Sink*>(sink); }

template <class T>
const char* create(const Options& options, void** sink, Threads threads = {}) {
    return guarded([&] {
        if constexpr (std::is_constructible_v<T, const Options&, Threads>) {
            *sink = static_cast<Sink*>(new T(options, threads));
        } else if constexpr (std::is_constructible_v<T, const Options&>) {
            *sink = static_cast<Sink*>(new T(options));
        } else {
            *sink = static_cast<Sink*>(new T());
        }
    });
}

template <class T>
constexpr const char* help_of() {
    if constexpr (requires { T::help; }) {
        return T::help;
    } else {
        return "";
    }
}

template <class T>
constexpr const char* output_files_of() {
    if constexpr (requires { requires std::same_as<decltype(T::output_files), const char* const>; }) {
        return T::output_files;
    } else {
        return nullptr;
    }
}

/// NPUPIPE_SINK's arguments after the class.
template <std::size_t Count>
struct Declaration {
    const char* name;
    std::array<const npupipe_option*, Count> options;
};

template <class... Value>
constexpr Declaration<sizeof...(Value)> declare(const char* name, const Option<Value>&... options) {
    return {name, {options.raw()...}};
}

/// `Declare` is a lambda's type, which keeps these statics private to the plugin.
template <std::derived_from<Sink> T, class Declare>
const npupipe_plugin* plugin_of(Declare /*declare*/) {
    static constexpr auto declared = Declare{}();
    static constexpr npupipe_sink_type type{
        sizeof(npupipe_sink_type),
        wanted_kinds<T>(),
        declared.name,
        help_of<T>(),
        declared.options.data(),
        static_cast<std::uint32_t>(declared.options.size()),
        [](const npupipe_value* values, void** sink) {
            return create<T>(Options{declared.options, values}, sink);
        },
        consume,
        flush,
        finish,
        destroy,
        output_files_of<T>(),
        [](const npupipe_value* values, const npupipe_threads* threads, void** sink) {
            return create<T>(Options{declared.options, values}, sink, Threads{threads});
        },
    };
    static constexpr const npupipe_sink_type* sinks = &type;
    static constexpr npupipe_plugin plugin{sizeof(npupipe_plugin), NPUPIPE_ABI_VERSION, &sinks, 1, 0};
    return &plugin;
}

}  // namespace detail
}  // namespace npupipe

/// NPUPIPE_SINK(Class, "type_name", Class::option...) makes the class the sink of this shared object. Write it once,
/// outside any namespace. The class is constructed from `const npupipe::Options&` and `npupipe::Threads`, from the
/// options alone, or from nothing. It may describe itself for `npupipe list` with `static constexpr const char* help`.
/// With `output_files`, declared in the same way, npupipe looks after its files: see npupipe_sink_type.
#define NPUPIPE_SINK(Class, ...)                                                                            \
    extern "C" NPUPIPE_EXPORT const npupipe_plugin* npupipe_plugin_entry() {                                \
        return ::npupipe::detail::plugin_of<Class>([] { return ::npupipe::detail::declare(__VA_ARGS__); }); \
    }
