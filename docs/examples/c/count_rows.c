/* Prints the size of each table of a profile: count_rows input=./profile steps=2 */
#include <npupipe/arrow.h>
#include <npupipe/calls.h>
#include <stdio.h>

int main(int count, char** words) {
    npupipe_call* call = npupipe_call_start("load", (const char* const*)words + 1, count - 1);
    if (call == NULL) return 1;
    uint32_t status = NPUPIPE_CALL_RUNNING;
    while (status == NPUPIPE_CALL_RUNNING) status = npupipe_call_wait(call, 100);
    if (status != NPUPIPE_CALL_DONE) fprintf(stderr, "%s\n", npupipe_call_result(call));

    struct ArrowArrayStream stream;
    for (size_t index = 0; npupipe_call_open_table(call, index, 0, &stream) == 0; ++index) {
        long long rows = 0, columns = 0;
        for (struct ArrowArray batch; stream.get_next(&stream, &batch) == 0 && batch.release; batch.release(&batch)) {
            rows += batch.length;
            columns = batch.n_children;
        }
        if (rows > 0) printf("%lld rows of %lld columns\n", rows, columns);
        stream.release(&stream);
    }
    npupipe_call_free(call);
    return status != NPUPIPE_CALL_DONE;
}
