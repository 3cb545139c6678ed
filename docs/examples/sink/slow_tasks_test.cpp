#include <npupipe/harness.hpp>

#include <iostream>
#include <sstream>

int main() {
    std::ostringstream printed;
    auto* const terminal = std::cout.rdbuf(printed.rdbuf());
    npupipe::harness::feed_plugin(SLOW_TASKS, "slow_tasks", {{"threshold", "50us"}}, {{"tasks", 2000}});
    std::cout.rdbuf(terminal);

    const auto lists = [&](const char* name) { return printed.str().find(name) != std::string::npos; };
    return lists("MatMul") && !lists("RmsNorm") ? 0 : 1;
}
