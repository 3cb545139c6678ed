// The limit on open files.
#pragma once

#include <sys/resource.h>

namespace npupipe::cli {

/// Raises it as far as a user may. The usual 1,024 are too few for dozens of captures at once.
inline void allow_many_files() {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace npupipe::cli
