// Ties the launches of one host thread to the spans around them, and to their operators' details.
#pragma once

#include <cstddef>
#include <tuple>

#include "join/launch.hpp"
#include "join/vocabulary.hpp"
#include "ledger/account.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// Everything goes by nesting in time: a span holds what is after its start and not after its end. Spans must come in
/// order of end, after what they hold, so that the innermost is the first.
class HostThread {
public:
    /// How far a span can reach back, and how deep spans can nest.
    static constexpr std::size_t max_launches = 1 << 16;
    static constexpr std::size_t max_details = 1 << 13;
    static constexpr std::uint8_t max_depth = 64;

    HostThread(const Vocabulary& words, core::Account& account) : words_{words}, account_{account} {}

    void add(LaunchRef launch);
    template <core::Kind Kind, class Content>
    void add(const Detail<Kind, Content>& detail) {
        auto& queue = std::get<Waiting<Content>>(details_);
        queue.insert_sorted({detail.time, detail.content}, [](const auto& held) { return held.time; });
        if (queue.size() > max_details) forget_first(queue);
    }
    void add(const TickSpan& ticks);

    /// A model's span ends long after the launches in it, which wait for it if they know of it. Mostly it comes as two
    /// events, so that its start is known. Once one has come as a single record, any launch may be in another.
    void open_model(Ticks start);
    void close_model(Ticks start, Ticks end);
    void expect_model_spans() { open_model(Ticks{0}); }

    /// Lets go of launches that have gone out. Returns whether nothing else waits.
    bool trim();
    void finish();

private:
    static constexpr std::size_t max_gone_alone = 4096;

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
    void count_gone_inside(const TickSpan& node);
    void apply_node(const npupipe_span& node, Launch& launch) const;
    std::shared_ptr<Communication> read_communication(const TickSpan& span);
    void join_collective(const npupipe_span& node, Launch& launch);

    const Vocabulary& words_;
    core::Account& account_;
    Fifo<Pending> launches_;
    std::size_t passed_ = 0;  ///< how many of them were not after the last span's end
    std::tuple<Waiting<OperatorInfo>, Waiting<decltype(TensorDetail::content)>,
               Waiting<decltype(ContextDetail::content)>, Waiting<CommunicationInfo>, Waiting<Transfer>>
        details_;
    Fifo<Ticks> gone_alone_;  ///< the launches of the latest kernels that went out in no node, which may yet come
    std::optional<Ticks> model_start_;  ///< of the outermost one that is open

    // The details of the node span at hand.
    std::optional<OperatorInfo> info_;
    std::vector<npupipe_tensor> tensors_;
    std::optional<decltype(ContextDetail::content)> contexts_;
    std::optional<CommunicationInfo> collective_info_;
    std::shared_ptr<Collective> collective_;
};

}  // namespace npupipe::actors
