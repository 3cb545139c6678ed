/* Puts an Arrow stream into a PyCapsule. This cannot be done in Python: a capsule's destructor may run while an
 * exception is on its way, or while the interpreter exits. The three functions of Python that it calls are in the
 * stable ABI, so it needs no header and serves every version. */
#include <npupipe/arrow.h>
#include <npupipe/plugin.h>
#include <stdlib.h>

/* NOLINTBEGIN(readability-identifier-naming) */
void* PyCapsule_New(void* pointer, const char* name, void (*destructor)(void* capsule));
void* PyCapsule_GetPointer(void* capsule, const char* name);
void* PyErr_NoMemory(void);
/* NOLINTEND(readability-identifier-naming) */

static const char capsule_name[] = "arrow_array_stream";

static void release_unless_taken(void* capsule) {
    struct ArrowArrayStream* stream = PyCapsule_GetPointer(capsule, capsule_name);
    if (stream->release != NULL) stream->release(stream);
    free(stream);
}

/* Takes the stream over, also if it fails. */
NPUPIPE_EXPORT void* npupipe_stream_capsule(struct ArrowArrayStream* stream) {
    struct ArrowArrayStream* moved = malloc(sizeof *moved);
    void* capsule = moved == NULL ? PyErr_NoMemory() : PyCapsule_New(moved, capsule_name, release_unless_taken);
    if (capsule == NULL) {
        stream->release(stream);
        free(moved);
        return NULL;
    }
    *moved = *stream;
    return capsule;
}
