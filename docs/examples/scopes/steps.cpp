#include <npupipe/npupipe.hpp>
#include <npupipe/scopes.hpp>

#include <iostream>
#include <thread>

namespace scopes = npupipe::scopes;

const scopes::Type execute{"Execute"};
const scopes::Type launch{"KernelLaunch", scopes::Launching::yes};

void run_step(std::uint64_t step) {
    scopes::mark_step(scopes::Step::begin, step);
    const scopes::Scope whole{execute};
    for (const char* op : {"MatMul", "Add"}) {
        const scopes::Scope scope{launch, op};
        std::this_thread::sleep_for(std::chrono::microseconds{100});
    }
}

int main(int argc, char** argv) try {
    npupipe::Pipeline pipeline{npupipe::Config::from_file(argc > 1 ? argv[1] : "scopes.yaml")};
    pipeline.start();
    for (std::uint64_t step = 1; step <= 10; ++step) run_step(step);
    scopes::end_recording();
    const npupipe::Report report = pipeline.wait();

    for (const auto& error : report.errors) std::cerr << error << '\n';
    return report.errors.empty() ? 0 : 1;
} catch (const npupipe::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
