#include "sqlite/session.hpp"

#include <span>
#include <stdexcept>

#include "sqlite/strings.hpp"

namespace npupipe::sqlite {

void Session::add(Capture capture) {
    const npupipe_capture& raw = capture.raw();
    if (has_capture_) {
        if (raw.start_ns == start_ns_ && raw.process == process_) return;
        throw std::runtime_error("a database holds one capture, but its inputs bring two; give each a sink of its own");
    }
    has_capture_ = true;
    start_ns_ = raw.start_ns;
    end_ns_ = raw.end_ns;
    process_ = raw.process;
    flags_ = raw.flags;

    const std::string uid = raw.host_uid == nullptr ? "0" : storable(to_string_view(raw.host_uid));
    Statement{database_, "INSERT INTO HOST_INFO VALUES (?, ?)"}.run(uid, storable(to_string_view(raw.host_name)));

    Statement device{database_, "INSERT INTO NPU_INFO VALUES (?, ?)"};
    const std::string maker = capture.has(NPUPIPE_CAPTURE_GPU) ? "" : "Ascend";
    const std::string chip = capture.chip().empty() ? "UNKNOWN" : maker + storable(capture.chip());
    for (const std::uint32_t id : capture.devices()) device.run(id, chip);
    if (capture.devices().empty()) device.run(-1, "UNKNOWN");
    // The vendor leaves the rank out even where the capture has one.
    database_.execute("INSERT INTO RANK_DEVICE_MAP SELECT -1, id FROM NPU_INFO");

    const std::string die = release() == Release::latest ? ", -1" : "";
    Statement frequency{database_, "INSERT INTO AICORE_FREQ VALUES (?, ?, ?" + die + ')'};
    for (const npupipe_frequency& from : std::span{raw.frequencies, raw.frequency_count}) {
        frequency.run(from.device, from.time_ns, from.mhz);
    }
}

void Session::finish() {
    if (!has_capture_ || has(NPUPIPE_CAPTURE_NO_TIMELINE)) return;
    const std::int64_t end_ns = end_ns_ != 0 ? end_ns_ : std::max(start_ns_, last_ns_);
    Statement{database_, "INSERT INTO SESSION_TIME_INFO VALUES (?, ?)"}.run(start_ns_, end_ns);
}

}  // namespace npupipe::sqlite
