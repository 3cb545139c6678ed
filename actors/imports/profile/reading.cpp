#include "profile/reading.hpp"

#include <fmt/format.h>

#include "database/profile_database.hpp"
#include "forms/series.hpp"
#include "staging/links.hpp"
#include "staging/staged_tasks.hpp"
#include "support/parsing.hpp"
#include "tables/kernel_table.hpp"
#include "tables/settings.hpp"
#include "tables/side_tables.hpp"
#include "traces/trace.hpp"

namespace npupipe::imports {
namespace {

void take_settings(const ProfileFiles& files, Staging& staging) {
    const TorchSettings settings = read_settings(files.info, files.metadata);
    for (const std::filesystem::path& file : settings.unreadable) {
        staging.account.note(core::reason::file_damaged, 1, {.detail = file.native() + " cannot be read as JSON"});
    }
    Facts& facts = staging.facts;
    facts.capture.rank = settings.rank.value_or(NPUPIPE_NONE);
    facts.settings.layout = settings.layout;
    facts.settings.level = settings.level;
    facts.settings.has_cpu_activity = settings.has_cpu_activity;
    facts.settings.has_schedule = settings.has_schedule;
    facts.settings.metric_group = staging.names.optional(settings.metric_group);
    if (!files.info.empty()) facts.capture.flags |= NPUPIPE_CAPTURE_TORCH;
}

void note_missing_slices(const std::vector<std::filesystem::path>& slices, Staging& staging) {
    const std::vector<std::uint32_t> missing = missing_slices(slices);
    if (missing.empty()) return;
    const std::string detail = fmt::format("slice {} of {}", missing.front(), slices.front().string());
    staging.account.note(core::reason::slice_missing, missing.size(), {.detail = detail});
}

std::uint32_t step_of(const ListedCollective& listed) {
    constexpr std::size_t word = std::string_view{"step"}.size();
    return text::number<std::uint32_t>(listed.step.substr(std::min(word, listed.step.size()))).value_or(NPUPIPE_NONE);
}

/// A table or a trace does not have the tasks of a collective by plane, so its wait and transit are the vendor's.
void stage_listed_times(const ListedCollective& listed, Staging& staging) {
    const auto is_part = [&](std::int64_t ns) { return is_plausible(listed.start_ns, ns); };
    const std::array<std::int64_t, 3>& parts = listed.parts_ns;
    if (!is_part(listed.duration_ns) || !std::all_of(parts.begin(), parts.end(), is_part)) return;
    const std::string_view name = listed.name.substr(0, NameCache::max_name_bytes);
    actors::ListedRun run{{listed.start_ns},
                          staging.names(split_collective_name(name).value_or(CollectiveName{name}).op),
                          staging.names(listed.group.empty() ? "N/A" : listed.group),
                          step_of(listed),
                          listed.is_p2p,
                          listed.duration_ns};
    for (std::size_t i = 0; i < listed_links.size(); ++i) {
        if (listed.bytes[i] > 0 && listed.transit_ns[i] > 0 && is_part(listed.transit_ns[i]))
            run.traffic.items[run.traffic.count++] = {staging.names(listed_links[i]), listed.bytes[i],
                                                      listed.transit_ns[i]};
    }
    staging.listed_times.add({run.at, run, staging.texts.add(name), parts[0], parts[1], parts[2]});
}

void list_collectives(const ProfileFiles& files, Staging& staging, const TakeCollective& take) {
    const TakeCollective take_all = [&](const ListedCollective& listed) {
        stage_listed_times(listed, staging);
        take(listed);
    };
    if (!files.communication.empty()) return read_communication(files.communication, staging, take_all);
    if (!files.analysis.empty()) read_analysed_collectives(files.analysis, staging, take_all);
}

/// A table or a trace has only the last three digits of a group's name. Ranks must agree on it, whatever their form.
void learn_groups(const ProfileFiles& files, Staging& staging) {
    constexpr std::size_t max_groups = 4096;
    list_collectives(files, staging, [&](const ListedCollective& collective) {
        const std::optional<CollectiveName> name = split_collective_name(collective.name);
        if (!name || collective.group.empty() || staging.facts.groups.size() == max_groups) return;
        const Name group = staging.names(collective.group);
        Name& known = staging.facts.groups.try_emplace(std::string{name->group}, group).first->second;
        if (known != group) known = nullptr;
    });
}

void stage_listed_collectives(const ProfileFiles& files, Staging& staging) {
    list_collectives(files, staging, [&](const ListedCollective& listed) {
        if (!is_plausible(listed.start_ns, listed.duration_ns)) {
            return staging.account.note(core::reason::record_corrupt, 1, {.detail = listed.name.substr(0, 100)});
        }
        const npupipe_framework framework{.step = step_of(listed)};
        npupipe_task task = blank_task;
        task.start_ns = listed.start_ns;
        task.end_ns = listed.start_ns + listed.duration_ns;
        task.device = staging.facts.usual_device;
        task.framework = &framework;
        npupipe_communication communication = blank_communication;
        communication.group = staging.names.optional(listed.group);
        const std::string_view name = listed.name.substr(0, NameCache::max_name_bytes);
        const npupipe_text own{name.data(), static_cast<std::uint32_t>(name.size()), 0};
        make_collective(task, own, communication, staging.facts, staging.names);
        task.op_type = communication.name;
        staging.add_task(task);
    });
}

template <class Take>
void for_each_task(KernelTable& table, Take take) {
    core::Arena arena;
    for (npupipe_task task{}; table.next(task, arena); arena.reset()) take(task);
}

/// A table that is in order needs no sorting, and is sent while it is read.
std::unique_ptr<TaskStream> read_table_alone(const ProfileFiles& files, Staging& staging) {
    const KernelSurvey survey = survey_kernels(files.kernels, staging);
    auto table = std::make_unique<KernelTable>(files.kernels, survey, staging);
    Facts& facts = staging.facts;
    facts.has_timeline = survey.timeline_problem.empty();
    if (!facts.has_timeline) {
        const std::string detail = fmt::format("{}: {}", files.kernels.front().string(), survey.timeline_problem);
        staging.account.note(core::reason::starts_unusable, 1, {.detail = detail});
    }
    facts.task_owners = survey.facts.task_owners;
    facts.has_kernels = true;
    facts.has_types = survey.facts.has_types;
    facts.has_shapes = survey.facts.has_shapes;
    facts.has_task_steps = survey.facts.has_task_steps;
    facts.first_ns = facts.has_timeline ? survey.facts.first_task_ns : 0;
    if (survey.is_in_order || !facts.has_timeline) return table;
    for_each_task(*table, [&](const npupipe_task& task) { staging.add_task(task); });
    return std::make_unique<StagedTasks>(staging);
}

void join_table(const ProfileFiles& files, Staging& staging) {
    Facts& facts = staging.facts;
    if (!facts.task_owners.empty()) facts.usual_device = facts.device_of(*facts.task_owners.begin());
    facts.trace_lacks_tasks |= !facts.has_kernels || !missing_slices(files.trace).empty();
    const KernelSurvey survey = survey_kernels(files.kernels, staging);
    const bool is_apart =
        survey.facts.first_task_ns > facts.last_task_ns || survey.facts.last_task_ns < facts.first_task_ns - 1000;
    std::string problem = survey.timeline_problem;
    if (problem.empty() && ((facts.has_kernels && is_apart) || facts.base_ns != 0)) problem = "it is from another run";
    if (!problem.empty()) {
        const std::string detail = fmt::format("{}: {}", files.kernels.front().string(), problem);
        return staging.account.note(core::reason::table_unjoined, 1, {.detail = detail});
    }

    KernelTable table{files.kernels, survey, staging};
    const std::set<std::uint32_t> owners = facts.task_owners;
    for_each_task(table, [&](const npupipe_task& row) {
        staging.note_task(row);
        staging.table_rows.add(staging.task_store.store(row, facts.metrics.size()));
    });
    if (!facts.trace_lacks_tasks) facts.task_owners = owners;
}

/// Releases have split a step's time by different rules, so where a profile has its own split, that one is reported.
void read_totals(const ProfileFiles& files, Staging& staging) {
    if (!files.step_totals.empty()) return read_step_totals(files.step_totals, staging);
    if (!files.analysis.empty()) read_analysed_steps(files.analysis, staging);
}

std::unique_ptr<TaskStream> read_files(const ProfileFiles& files, Staging& staging) {
    take_settings(files, staging);
    note_missing_slices(files.trace, staging);
    note_missing_slices(files.kernels, staging);
    for (const std::filesystem::path& table : files.memory) read_memory_table(table, staging);
    read_totals(files, staging);
    if (!files.database.empty()) {
        read_database(files.database, staging);
    } else if (!files.trace.empty()) {
        learn_groups(files, staging);
        read_trace(files.trace, staging);
        if (!files.kernels.empty()) join_table(files, staging);
    } else if (!files.kernels.empty()) {
        learn_groups(files, staging);
        return read_table_alone(files, staging);
    } else {
        stage_listed_collectives(files, staging);
    }
    link_tasks(staging);
    return std::make_unique<StagedTasks>(staging);
}

/// Older releases do not say which device their totals are of.
void give_totals_their_device(Facts& facts) {
    std::set<std::uint32_t> of_tasks;
    std::set<std::uint32_t> of_totals;
    for (const std::uint32_t owner : facts.task_owners) of_tasks.insert(facts.device_of(owner));
    for (const actors::StepTotals& totals : facts.step_totals) of_totals.insert(totals.at.device);
    if (of_tasks.size() != 1 || of_totals.size() != 1) return;
    for (actors::StepTotals& totals : facts.step_totals) totals.at.device = *of_tasks.begin();
}

bool holds_nothing(const Staging& staging) {
    return staging.facts.task_owners.empty() && staging.facts.step_totals.empty() && staging.spans.empty() &&
           staging.counters.empty() && staging.memory_use.empty() && staging.operator_memory.empty() &&
           staging.module_memory.empty() && staging.device_memory.empty() && staging.messages.empty();
}

}  // namespace

std::unique_ptr<TaskStream> read_profile(const FoundProfile& profile, Staging& staging) try {
    std::unique_ptr<TaskStream> tasks = read_files(profile.parts, staging);
    give_totals_their_device(staging.facts);
    if (holds_nothing(staging)) {
        refuse(profile.path, staging.facts.trace_lacks_tasks ? "the trace is cut short or corrupt before its first task"
                                                             : "it holds no tasks, and nothing else that can be read");
    }
    if (!staging.facts.has_kernels && staging.facts.step_totals.empty()) {
        staging.account.note(core::reason::no_device_tasks, 1, {.detail = profile.path.native()});
    }
    return tasks;
} catch (const std::length_error& limit) {
    refuse(profile.path, fmt::format("{}, which is past npupipe's limit", limit.what()));
}

std::uint64_t bytes_to_read(const FoundProfile& profile) {
    std::uint64_t total = 0;
    // A table of kernels is read twice.
    for (const std::vector<std::filesystem::path>* files : {&profile.files, &profile.parts.kernels}) {
        for (const std::filesystem::path& file : *files) {
            std::error_code absent;
            const std::uintmax_t bytes = std::filesystem::file_size(file, absent);
            total += absent ? 0 : bytes;
        }
    }
    return total;
}

}  // namespace npupipe::imports
