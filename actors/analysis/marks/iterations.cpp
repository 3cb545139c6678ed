#include "marks/iterations.hpp"

#include <algorithm>
#include <utility>

namespace npupipe::actors {
namespace {

bool is_reduce(Mark what) { return what == Mark::reduce_start || what == Mark::reduce_end; }

}  // namespace

std::optional<Iteration> Iterations::add(const DeviceMark& mark) {
    if (mark.what == Mark::step_start || mark.what == Mark::step_end) return add_step_mark(mark);
    if (mark.what > Mark::iteration_end && !is_reduce(mark.what)) return std::nullopt;
    if (models_.size() < max_models || models_.contains(mark.model)) return add_model_mark(mark, models_[mark.model]);
    ++unpaired_;
    return std::nullopt;
}

std::optional<Iteration> Iterations::add_step_mark(const DeviceMark& mark) {
    has_steps_ = true;
    const auto open = open_steps_.extract(mark.index);
    if (mark.what == Mark::step_start) {
        open_steps_[mark.index] = mark.at.time_ns;
        if (open_steps_.size() > max_open) open_steps_.erase(open_steps_.begin());
        unpaired_ += !open.empty() || open_steps_.size() == max_open ? 1 : 0;
        return std::nullopt;
    }
    if (!open.empty()) return Iteration{mark.index, mark.model, mark.at.device, open.mapped(), mark.at.time_ns};
    ++unpaired_;
    return std::nullopt;
}

std::optional<Iteration> Iterations::add_model_mark(const DeviceMark& mark, Model& model) {
    latest_ = &model;
    std::deque<Run>& runs = model.runs;
    const Iteration next{0, mark.model, mark.at.device, mark.at.time_ns};
    const auto end = [&](Run& run) {
        run.open.number = ++model.ended;
        run.open.end_ns = mark.at.time_ns;
        return std::exchange(run.open, next);
    };
    if (mark.what == Mark::model_start) {
        if (runs.size() == 1 && runs.front().is_looping) runs.clear();
        if (runs.size() < max_open) {
            runs.push_back({next});
            return std::nullopt;
        }
    }
    if (mark.what == Mark::model_start || runs.empty()) {
        ++unpaired_;
        return std::nullopt;
    }
    std::optional<Iteration> ended;
    if (mark.what == Mark::model_end) {
        if (!runs.front().is_looping) ended = end(runs.front());
        if (ended || runs.size() > 1) runs.pop_front();
        return ended;
    }
    if (is_reduce(mark.what)) {
        add_reduce_mark(mark, runs.front().open);
        return ended;
    }

    const auto behind =
        std::find_if(runs.begin(), runs.end(), [&](const Run& run) { return run.last_mark < mark.what; });
    Run& run = behind != runs.end() ? *behind : runs.front();
    run.last_mark = mark.what;
    if (mark.what == Mark::iteration_end) {
        run.is_looping = true;
        return end(run);
    }
    (mark.what == Mark::forward_start ? run.open.forward_ns : run.open.backward_ns) = mark.at.time_ns;
    return ended;
}

void Iterations::add_reduce_mark(const DeviceMark& mark, Iteration& iteration) {
    std::vector<Iteration::Reduce>& reduces = iteration.reduces;
    if (mark.what == Mark::reduce_start && reduces.size() < max_reduces)
        return reduces.push_back({mark.stream, mark.at.time_ns, 0});
    const auto open = std::find_if(reduces.rbegin(), reduces.rend(),
                                   [&](const Iteration::Reduce& reduce) { return reduce.stream == mark.stream; });
    if (mark.what == Mark::reduce_end && open != reduces.rend() && open->end_ns == 0) {
        open->end_ns = mark.at.time_ns;
    } else {
        ++unpaired_;
    }
}

std::optional<std::uint64_t> Iterations::current() const {
    if (!open_steps_.empty()) return open_steps_.rbegin()->first;
    if (has_steps_ || latest_ == nullptr || latest_->runs.empty()) return std::nullopt;
    return latest_->ended + 1;
}

std::uint64_t Iterations::unpaired() const {
    std::uint64_t count = unpaired_ + open_steps_.size();
    for (const auto& [id, model] : models_) {
        count += std::count_if(model.runs.begin(), model.runs.end(), [](const Run& run) { return !run.is_looping; });
    }
    return count;
}

}  // namespace npupipe::actors
