// The phrases that the findings of a merge share.
#pragma once

#include <string>
#include <vector>

#include "ranks/judged_job.hpp"

namespace npupipe::actors::ranks {

/// Such as "3, 8-11 and 2 more".
std::string spell_numbers(const std::vector<std::int64_t>& rising);
/// Such as "rank 3" or "ranks 3, 8-11".
std::string spell_ranks(const std::vector<std::int64_t>& rising);
/// Such as "Rank 3 (node1, device 3)".
std::string spell_rank(const Rank& rank);
std::string spell_ns(double ns);
std::string_view spell_confidence(Confidence confidence);
/// The name of the folder that has the rank's summary.
std::string folder_name_of(const Rank& rank);

template <class Ranks>
std::vector<std::int64_t> numbers_of(const Ranks& ranks) {
    std::vector<std::int64_t> numbers;
    numbers.reserve(ranks.size());
    for (const Rank* rank : ranks) numbers.push_back(rank->number);
    return numbers;
}

/// Sets the finding's gain, and adds a sentence on what a step would then take. `without` is such as "Without this".
void add_gain(Finding& finding, const Cluster& cluster, double gain_ns, std::string_view without = "Without this");
/// Sets the finding's confidence, and adds a sentence on what it rests on.
void add_confidence(Finding& finding, const Cluster& cluster, Confidence confidence, std::int64_t collectives);

}  // namespace npupipe::actors::ranks
