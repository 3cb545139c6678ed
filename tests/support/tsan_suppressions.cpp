// moodycamel's queue reuses its blocks after a fence, which ThreadSanitizer does not model. Only the queue's own slots
// are exempt: what a message points to is ordered by the edge's counters, and is checked.
extern "C" __attribute__((visibility("default"))) const char*
__tsan_default_suppressions() {  // NOLINT(readability-identifier-naming)
    return "race:moodycamel::ConcurrentQueue\n";
}
