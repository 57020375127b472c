/* A block's shared memory: where it lies, and who last touched each byte. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MOST_SHARED_BYTES = 256 << 10, MOST_SHARED_VARIABLES = 64 };

/* Wave size 32 has the shared memory of an NVIDIA H100, and 64 that of an AMD MI300. */
static inline int32_t shared_limit(uint32_t wave_size) { return wave_size == 32 ? 232448 : 65536; }

/* If not 0, the limit for this thread's launches, which then stand for another device's. */
[[gnu::visibility("default")]] extern thread_local int32_t lf_emulator_shared_bytes;

typedef struct shared_range {
    const void *key;
    unsigned char *start;
    size_t bytes;
} shared_range;

typedef struct shared_memory {
    unsigned char *arena;
    struct byte_history *history;
    unsigned char poison;
    int count;
    shared_range ranges[1 + MOST_SHARED_VARIABLES]; /* the launch's, and then each LF_SHARED */
} shared_memory;

typedef enum access_kind { WRITES, READS, ADDS, ACCESS_KINDS } access_kind;

/* Makes it ready for a new block. False if the host has no memory. */
bool shared_start(shared_memory *self, size_t launch_bytes);
void shared_destroy(shared_memory *self);

/* Each ends the launch if the current thread may not make the access. */
void shared_check(const char *call, const void *address, size_t bytes);
void shared_note(const void *address, size_t bytes, access_kind kind);
