#include "sources/exported.hpp"

#include <atomic>
#include <exception>
#include <optional>
#include <thread>

#include "op_profile/op_sender.hpp"
#include "profile/counters_table.hpp"
#include "profile/reading.hpp"
#include "profile/sender.hpp"
#include "table/collective_times.hpp"
#include "table/operator_details.hpp"

namespace npupipe::actors {
namespace {

constexpr Option path{"path", required<std::string_view>,
                      "A table of kernels, a trace or a database, or a folder that holds one exported profile"};

/// A profile's records are in no useful order, so none can be sent until its files have been read. That can take
/// minutes, and is done on a thread of its own, so that the run can still be stopped and can report its progress.
class Exported final : public core::Actor {
public:
    Exported(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          profile_{imports::profile_at(options[path])},
          total_bytes_{imports::bytes_to_read(profile_)},
          staging_{outlet.names(), progress_} {}
    Exported(const Exported&) = delete;
    Exported& operator=(const Exported&) = delete;
    ~Exported() override {
        progress_.should_stop = true;
        if (reader_.joinable()) reader_.join();
    }

    core::Work work() override {
        if (progress_.should_stop) return core::Work::done;
        outlet_.set_progress(std::min(progress_.bytes.load(), total_bytes_), total_bytes_ + 1);
        if (sender_) return sender_->send() ? core::Work::more : core::Work::done;
        if (!reader_.joinable()) reader_ = std::thread{[this, wake = outlet_.waker()] { read(wake); }};
        if (!is_read_) {
            outlet_.wake_after(std::chrono::milliseconds{100});
            return core::Work::idle;
        }
        reader_.join();
        if (failure_) std::rethrow_exception(failure_);
        sender_.emplace(profile_, std::move(tasks_), staging_, outlet_);
        return core::Work::more;
    }

    void on_stop() override {
        progress_.should_stop = true;
        outlet_.cut_short();
    }

private:
    void read(const std::function<void()>& wake) {
        try {
            tasks_ = imports::read_profile(profile_, staging_);
        } catch (const std::exception&) {
            failure_ = std::current_exception();
        }
        is_read_ = true;
        wake();
    }

    core::Outlet& outlet_;
    imports::FoundProfile profile_;
    std::uint64_t total_bytes_;
    imports::Progress progress_;
    // Until `is_read_` is set, only the reader's thread uses these three.
    imports::Staging staging_;
    std::unique_ptr<imports::TaskStream> tasks_;
    std::exception_ptr failure_;
    std::atomic<bool> is_read_{false};
    std::thread reader_;
    std::optional<imports::Sender> sender_;
};

/// The output of `msprof op` is small, and in order.
class ExportedOp final : public core::Actor {
public:
    ExportedOp(std::string_view folder, const std::vector<imports::OpFiles>& files, core::Outlet& outlet)
        : outlet_{outlet}, sender_{folder, files, outlet} {}

    core::Work work() override { return !is_stopped_ && sender_.send() ? core::Work::more : core::Work::done; }

    void on_stop() override {
        is_stopped_ = true;
        outlet_.cut_short();
    }

private:
    core::Outlet& outlet_;
    imports::OpSender sender_;
    bool is_stopped_ = false;
};

std::unique_ptr<core::Actor> make_exported(const Options& options, core::Outlet& outlet) {
    const std::vector<imports::OpFiles> files = imports::find_op_files(options[path]);
    if (files.empty()) return std::make_unique<Exported>(options, outlet);
    return std::make_unique<ExportedOp>(options[path], files, outlet);
}

}  // namespace

core::ComponentType exported_type() {
    return {
        .name = "exported",
        .help =
            "Reads a profile that was already exported: a table of kernels, a trace or a database, also a GPU's trace.",
        .role = core::Role::source,
        .options = {path.raw()},
        .produces = core::timed_records | core::tables,
        .make = make_exported,
        .emitted_tables = {imports::counters_table, collective_times_table, operator_details_table,
                           imports::kernel_blocks_table},
    };
}

}  // namespace npupipe::actors
