// Ties the launches of one host thread to the spans around them, and to their operators' details.
#pragma once

#include <cstddef>
#include <tuple>

#include "join/known_names.hpp"
#include "join/launch.hpp"
#include "ledger/account.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// All matching is by nesting in time: a span holds the records that are after its start and not after its end. Spans
/// must come in order of end, and after the records that they hold. So the innermost span comes first.
class HostThread {
public:
    /// How far a span can reach back, and how deep spans can nest.
    static constexpr std::size_t max_launches = 1 << 16;
    static constexpr std::size_t max_launches_of_model = 1 << 20;
    static constexpr std::size_t max_details = 1 << 13;
    static constexpr std::size_t max_transfers = 1 << 16;  ///< an FFTS+ task has one for each context
    static constexpr std::uint8_t max_depth = 64;

    HostThread(const KnownNames& known, core::Account& account) : known_{known}, account_{account} {}

    void add(LaunchRef launch);
    template <core::Kind Kind, class Content>
    void add(const Detail<Kind, Content>& detail) {
        auto& queue = std::get<Waiting<Content>>(details_);
        queue.insert_sorted({detail.time, detail.content}, [](const auto& held) { return held.time; });
        if (queue.size() > (std::is_same_v<Content, Transfer> ? max_transfers : max_details)) forget_first(queue);
    }
    /// It must come after its launches.
    void add(const CopyDetail& copy);
    void add(const TickSpan& ticks);

    /// A model span ends long after the launches in it, so their tasks must know to wait for it. It usually comes as
    /// two events, and the first opens it. If a thread reports model spans as single records, all its launches must
    /// wait.
    void open_model(Ticks start);
    void close_model(Ticks start, Ticks end);
    void expect_model_spans() { open_model(Ticks{0}); }

    /// Frees the launches whose tasks have been emitted. Returns whether the thread holds nothing more.
    bool trim();
    void finish();

private:
    static constexpr std::size_t max_nodeless = 4096;

    struct Pending {
        Ticks time;
        LaunchRef launch;
    };
    template <class Content>
    struct Held {
        Ticks time;
        Content content;
        bool is_claimed = false;
    };
    template <class Content>
    using Waiting = Fifo<Held<Content>>;

    template <class Content, class Use>
    void claim(const TickSpan& node, Use use);
    template <class Content>
    void forget_first(Waiting<Content>& queue) {
        if (!queue.pop_front().is_claimed) account_.drop(core::reason::details_unmatched);
    }

    void await_model_after(Ticks time, bool awaits);
    void read_node(const TickSpan& node);
    bool is_operator(const npupipe_span& node) const;
    void note_late(const TickSpan& span, Fifo<Ticks>& emitted);
    /// Gives a launch what a span around it says. `communication` is null unless the span is of that level.
    void enclose(Launch& launch, const npupipe_span& span, const std::shared_ptr<Communication>& communication);
    void apply_node(const npupipe_span& node, Launch& launch) const;
    std::shared_ptr<Communication> read_communication(const TickSpan& span);
    void join_collective(const npupipe_span& node, Launch& launch);
    void adopt_ai_cpu_kernels(const TickSpan& node);

    const KnownNames& known_;
    core::Account& account_;
    Fifo<Pending> launches_;
    std::size_t passed_ = 0;  ///< how many of `launches_` are not after the last span's end
    std::tuple<Waiting<OperatorInfo>, Waiting<Attributes>, Waiting<decltype(TensorDetail::content)>,
               Waiting<decltype(ContextDetail::content)>, Waiting<CommunicationInfo>, Waiting<Transfer>>
        details_;
    /// The launch times of the latest kernels that were emitted without a node span. That span may still come.
    Fifo<Ticks> nodeless_;
    Fifo<Ticks> spanless_;              ///< the same for other tasks, and a span of communication
    std::optional<Ticks> model_start_;  ///< of the outermost model span that is open

    // The details of the node span at hand.
    std::optional<OperatorInfo> info_;
    std::vector<npupipe_tensor> tensors_;
    std::optional<decltype(ContextDetail::content)> contexts_;
    std::optional<CommunicationInfo> collective_info_;
    std::shared_ptr<Collective> collective_;
};

}  // namespace npupipe::actors
