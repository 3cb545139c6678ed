// Writes the events of trace_view.json, and at the end the names of their processes and threads.
#pragma once

#include <npupipe/records.hpp>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "output/digits.hpp"
#include "output/file.hpp"
#include "output/json_writer.hpp"
#include "output/text_writer.hpp"

namespace npupipe::torch_trace {

/// The vendor's kinds of process. The number is the place in the viewer, and a part of the process id.
enum class Layer : std::uint8_t {
    python = 0,
    garbage = 1,
    marks = 6,
    cann = 7,
    host_cpu = 9,
    host_memory = 10,
    hardware = 13,
    frequency = 14,
    communication = 15,
    memory = 16,
    ddr = 17,
    accelerators = 18,
    hccs = 19,
    nic = 20,
    roce = 21,
    pcie = 22,
    hbm = 23,
    soc = 24,
    chip_links = 25,
    llc = 26,
    sio = 27,
    qos = 28,
    overlap = 30,
};

/// Stands for the device in the id of a process of the host.
inline constexpr std::uint32_t host_device = 31;

inline std::uint64_t process_id(std::uint32_t process, Layer layer, std::uint32_t device) {
    return std::uint64_t{process} << 10U | static_cast<unsigned>(layer) << 5U | device;
}

struct Track {
    std::uint64_t process;
    std::int64_t thread;
};

/// One event while it is written. A key is given as it is written, with its comma, such as `,"ts":`.
class Event {
public:
    Event& raw(std::string_view json) { return to(output::write(at_, json)); }
    Event& number(std::string_view key, std::uint64_t value) {
        return to(output::write_unsigned(output::write(at_, key), value));
    }
    Event& integer(std::string_view key, std::int64_t value) {
        return to(output::write_signed(output::write(at_, key), value));
    }
    /// In µs.
    Event& duration(std::string_view key, std::int64_t ns) {
        return to(output::keep_one_decimal(output::write_thousandths(output::write(at_, key), ns)));
    }
    /// In µs and in quotes, since a double would lose its last digits.
    Event& instant(std::string_view key, std::int64_t ns) {
        return raw(key).raw("\"").to(instants_.microseconds(at_, ns)).raw("\"");
    }
    Event& real(std::string_view key, double value);
    /// Writes `absent`, in quotes, for a null text.
    Event& text(std::string_view key, const npupipe_text* value, std::string_view absent = "N/A") {
        return raw(key).raw("\"").part(value, absent).raw("\"");
    }
    /// A part of a string, without quotes.
    Event& part(const npupipe_text* value, std::string_view absent = "") {
        return value == nullptr ? raw(absent) : to(texts_.write(at_, value));
    }
    /// Shapes or a stack, with a line for each item. It writes nothing for a null text.
    Event& lines(std::string_view key, const npupipe_text* list);

    Event& on(const Track& track) { return number(R"(,"pid":)", track.process).integer(R"(,"tid":)", track.thread); }
    /// All that a slice has but its name and its arguments.
    Event& slice(const Track& track, std::int64_t start_ns, std::int64_t end_ns) {
        return raw(R"(,"ph":"X")").on(track).instant(R"(,"ts":)", start_ns).duration(R"(,"dur":)", end_ns - start_ns);
    }
    /// `closing` ends what is still open inside the event.
    void end(std::string_view closing = "") { file_.commit(output::write(output::write(at_, closing), "}")); }

private:
    friend class Events;

    explicit Event(output::File& file);
    Event& to(char* end) {
        at_ = end;
        return *this;
    }

    output::File& file_;
    char* at_ = nullptr;
    output::TextWriter texts_;
    output::TextWriter lists_;
    output::InstantWriter instants_;
};

class Events {
public:
    explicit Events(const std::filesystem::path& file) : file_{file} { file_.append("["); }

    /// The next event, which has room for these texts and for 2 KiB more. Its first key is "name", with no comma.
    template <class... Text>
    Event& begin(const Text*... texts) {
        return begin_with_room((output::TextWriter::room_for(texts) + ... + 0));
    }
    Event& begin_with_room(std::size_t room) {
        event_.at_ = file_.room(room + fixed_room);
        return event_.raw(std::exchange(opening_, ",\n{")).raw(R"("name":)");
    }

    /// One end of an arrow whose id is a number. `name` and `category` are written as they are.
    void flow(std::string_view name, std::string_view category, bool is_start, std::int64_t id, const Track& track,
              std::int64_t time_ns);
    /// One end of an arrow of the vendor's exporter, whose name is made of its category and its id.
    void vendor_flow(std::string_view category, std::string_view joint, bool is_start, std::uint64_t id,
                     const Track& track, std::int64_t time_ns);

    void set_process(std::uint32_t process) { process_ = process; }
    /// The id of one of the profiled program's processes in the viewer. It gets `name` if it is new.
    std::uint64_t process(Layer layer, std::uint32_t device, std::string_view name) {
        return named_process(process_id(process_, layer, device), layer, device, name);
    }
    /// An empty name leaves it without one.
    std::uint64_t named_process(std::uint64_t id, Layer layer, std::uint32_t device, std::string_view name);
    /// A new track is called by the prefix and its number, and has its number as its place.
    Track track(std::uint64_t process, std::int64_t thread, std::string_view prefix) {
        const std::pair key{process, thread};
        if (std::exchange(last_track_, key) != key && !threads_.contains(key))
            name({process, thread}, std::string{prefix} + std::to_string(thread));
        return {process, thread};
    }
    void name(const Track& track, std::string name) { name_at(track, std::move(name), track.thread); }
    void name_at(const Track& track, std::string name, std::int64_t place);

    void finish();

private:
    static constexpr std::size_t fixed_room = 2 << 10;

    struct Process {
        Layer layer;
        std::uint32_t device;
        std::string name;
    };
    struct Thread {
        std::string name;
        std::int64_t place;
    };

    void metadata(const Track& track, std::string_view name, std::string_view key, const std::string& json);

    output::File file_;
    Event event_{file_};
    std::string_view opening_ = "{";
    std::uint32_t process_ = 0;
    std::map<std::uint64_t, Process> processes_;
    boost::unordered_flat_map<std::pair<std::uint64_t, std::int64_t>, Thread> threads_;
    // The latest that were looked up.
    std::optional<std::uint64_t> last_process_;
    std::optional<std::pair<std::uint64_t, std::int64_t>> last_track_;
};

}  // namespace npupipe::torch_trace
