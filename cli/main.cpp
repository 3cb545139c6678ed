// The program's entry: what must be set for the whole process before a command runs.
#include <malloc.h>

#include "command_line.hpp"
#include "signals.hpp"
#include "status.hpp"
#include "terminal.hpp"

int main(int argc, char** argv) {
    using namespace npupipe::cli;
    reserve_standard_streams();
    survive_failed_writes();
    // By default this threshold rises, and the large buffers that a run has outgrown then stay in its memory.
    ::mallopt(M_MMAP_THRESHOLD, 512 << 10);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet
    return static_cast<int>(attempt([&] {
        const Status status = execute_command_line(argc, argv);
        if (status == Status::done) print_result("");  // flushes what a sink has printed
        return status;
    }));
}
