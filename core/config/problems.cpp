#include "config/problems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace npupipe {
namespace {

std::string lines(const std::vector<Problem>& problems) {
    std::string text;
    for (const Problem& problem : problems) text += (text.empty() ? "" : "\n") + problem.to_string();
    return text;
}

}  // namespace

std::string Problem::to_string() const {
    std::string text;
    if (!file.empty()) text = line > 0 ? fmt::format("{}:{}:{}: ", file, line, column) : file + ": ";
    if (!path.empty()) text += path + ": ";
    return text + message;
}

ConfigError::ConfigError(std::vector<Problem> problems)
    : Error{lines(problems)}, problems_{std::make_shared<const std::vector<Problem>>(std::move(problems))} {}

namespace core {

void Problems::add(const Location& where, std::string path, std::string message) {
    problems_.push_back({where.file, where.line, where.column, std::move(path), std::move(message)});
}

std::vector<Problem> Problems::sorted() const {
    std::map<std::string, std::size_t> file_order;
    for (const Problem& problem : problems_) file_order.emplace(problem.file, file_order.size());
    const auto place = [&](const Problem& problem) {
        return std::tuple{file_order.at(problem.file), problem.line, problem.column};
    };
    std::vector<Problem> result = problems_;
    std::stable_sort(result.begin(), result.end(),
                     [&](const Problem& a, const Problem& b) { return place(a) < place(b); });
    return result;
}

void Problems::raise() const {
    if (!problems_.empty()) throw ConfigError{sorted()};
}

void refuse(const Location& where, std::string message) {
    throw ConfigError{{Problem{where.file, where.line, where.column, "", std::move(message)}}};
}

}  // namespace core
}  // namespace npupipe
