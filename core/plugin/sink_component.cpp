#include "plugin/sink_component.hpp"

#include <stdexcept>
#include <utility>
#include <vector>

#include "engine/edge.hpp"
#include "engine/job_queue.hpp"
#include "engine/outlet.hpp"
#include "plugin/declaration.hpp"

namespace npupipe::core {
namespace {

void check(const char* failure) {
    if (failure != nullptr) throw std::runtime_error(failure);
}

/// The threads of one sink, behind the C ABI.
class SinkThreads {
public:
    explicit SinkThreads(const Outlet& outlet) : jobs_{std::make_shared<JobQueue>(outlet.executor())} {}
    SinkThreads(const SinkThreads&) = delete;
    SinkThreads& operator=(const SinkThreads&) = delete;
    ~SinkThreads() = default;

    const npupipe_threads* raw() const { return &raw_; }
    JobQueue& jobs() { return *jobs_; }

    BatchRef input;  ///< of the call that is under way

private:
    static const char* start(void* context, const npupipe_job* job) noexcept {
        SinkThreads& threads = *static_cast<SinkThreads*>(context);
        return npupipe::detail::guarded([&] { check(threads.jobs_->start(*job, threads.input)); });
    }
    static const char* wait(void* context) noexcept { return static_cast<SinkThreads*>(context)->jobs_->wait(); }

    std::shared_ptr<JobQueue> jobs_;
    npupipe_threads raw_{sizeof(npupipe_threads), 0, this, start, wait};
};

/// Hands batches to one sink through the C ABI.
class SinkActor final : public Actor {
public:
    /// `create` takes the sink's threads, and returns it.
    template <class Create>
    SinkActor(const npupipe_sink_type& type, Outlet& outlet, const Create& create)
        : type_{type}, account_{outlet.account()}, threads_{outlet} {
        try {
            sink_ = create(threads_.raw());
        } catch (...) {
            threads_.jobs().cancel();
            throw;
        }
    }
    SinkActor(const SinkActor&) = delete;
    SinkActor& operator=(const SinkActor&) = delete;
    ~SinkActor() override { threads_.jobs().cancel(); }

    void on_batch(BatchRef batch) override {
        const bool wanted = batch->kind() < first_private_kind && (type_.kinds >> batch->kind() & 1U) != 0;
        if (is_counted(*batch)) {
            // Before the call, so that the account balances if it fails.
            if (wanted) {
                account_.consumed += batch->size();
            } else {
                account_.drop(reason::not_wanted, batch->size());
            }
        }
        if (!wanted) return;
        const npupipe_batch records = batch->view();
        threads_.input = std::move(batch);
        check(type_.consume(sink_.get(), &records));
        threads_.input.reset();
    }

    void on_flush() override {
        if (type_.flush != nullptr) check(type_.flush(sink_.get()));
        check(threads_.jobs().wait());
    }

    void finish(npupipe_ending ending) override {
        if (type_.finish != nullptr) check(type_.finish(sink_.get(), ending));
        check(threads_.jobs().wait());
    }

private:
    npupipe_sink_type type_;
    Account& account_;
    SinkThreads threads_;
    std::shared_ptr<void> sink_;
};

struct OwnedDeclaration {
    std::shared_ptr<const void> owner;
    SinkDeclaration declaration;
};

/// Every field of an option's value, whatever its type.
npupipe_value raw_value(const Options& options, const char* name) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it views a C string
    return {options[Option{name, 0, ""}], options[Option{name, 0.0, ""}], options[Option{name, "", ""}].data()};
}

std::shared_ptr<void> create(const std::shared_ptr<const OwnedDeclaration>& owned, const Options& options,
                             const npupipe_threads* threads) {
    std::vector<npupipe_value> values;
    for (const npupipe_option& option : owned->declaration.options) values.push_back(raw_value(options, option.name));

    void* sink = nullptr;
    const npupipe_sink_type& type = owned->declaration.type;
    check(type.create_with_threads != nullptr ? type.create_with_threads(values.data(), threads, &sink)
                                              : type.create(values.data(), &sink));
    return {sink, [owned](void* created) { owned->declaration.type.destroy(created); }};
}

std::shared_ptr<ComponentType> new_sink_type(std::string name, std::string help) {
    auto type = std::make_shared<ComponentType>();
    type->name = std::move(name);
    type->help = std::move(help);
    type->role = Role::sink;
    type->accepts = timed_records | tables;
    type->consumes = type->accepts;
    return type;
}

}  // namespace

std::shared_ptr<const ComponentType> sink_component(const npupipe_sink_type& declared,
                                                    std::shared_ptr<const void> owner) {
    SinkDeclaration declaration = read_declaration(declared);
    auto type = new_sink_type(declaration.type.name, declaration.type.help);
    type->files = declaration.type.output_files;
    type->kinds = declaration.type.kinds;
    const auto owned =
        std::make_shared<const OwnedDeclaration>(OwnedDeclaration{std::move(owner), std::move(declaration)});
    for (const npupipe_option& option : owned->declaration.options) type->options.push_back(&option);
    type->make = [owned](const Options& options, Outlet& outlet) {
        return std::make_unique<SinkActor>(owned->declaration.type, outlet, [&](const npupipe_threads* threads) {
            return create(owned, options, threads);
        });
    };
    return type;
}

std::shared_ptr<const ComponentType> sink_component(std::string name, std::shared_ptr<Sink> sink, std::uint32_t kinds) {
    if (sink == nullptr) throw std::invalid_argument("the sink '" + name + "' is null");
    const npupipe_sink_type calls{.kinds = kinds,
                                  .consume = npupipe::detail::consume,
                                  .flush = npupipe::detail::flush,
                                  .finish = npupipe::detail::finish};
    auto type = new_sink_type(std::move(name), "A sink of the embedding program");
    type->kinds = kinds;
    type->make = [calls, sink = std::move(sink)](const Options& /*options*/, Outlet& outlet) {
        return std::make_unique<SinkActor>(calls, outlet, [&](const npupipe_threads* /*threads*/) { return sink; });
    };
    return type;
}

}  // namespace npupipe::core
