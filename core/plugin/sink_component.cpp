#include "plugin/sink_component.hpp"

#include <stdexcept>
#include <utility>
#include <vector>

#include "engine/edge.hpp"
#include "engine/outlet.hpp"
#include "plugin/declaration.hpp"

namespace npupipe::core {
namespace {

void check(const char* failure) {
    if (failure != nullptr) throw std::runtime_error(failure);
}

/// Hands batches to one sink through the C ABI.
class SinkActor final : public Actor {
public:
    SinkActor(const npupipe_sink_type& type, std::shared_ptr<void> sink, Account& account)
        : type_{type}, sink_{std::move(sink)}, account_{account} {}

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
        const npupipe_batch records = batch->view();
        if (wanted) check(type_.consume(sink_.get(), &records));
    }

    void on_flush() override {
        if (type_.flush != nullptr) check(type_.flush(sink_.get()));
    }

    void finish(npupipe_ending ending) override {
        if (type_.finish != nullptr) check(type_.finish(sink_.get(), ending));
    }

private:
    npupipe_sink_type type_;
    std::shared_ptr<void> sink_;
    Account& account_;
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

std::shared_ptr<void> create(const std::shared_ptr<const OwnedDeclaration>& owned, const Options& options) {
    std::vector<npupipe_value> values;
    for (const npupipe_option& option : owned->declaration.options) values.push_back(raw_value(options, option.name));

    void* sink = nullptr;
    check(owned->declaration.type.create(values.data(), &sink));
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
        return std::make_unique<SinkActor>(owned->declaration.type, create(owned, options), outlet.account());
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
        return std::make_unique<SinkActor>(calls, sink, outlet.account());
    };
    return type;
}

}  // namespace npupipe::core
