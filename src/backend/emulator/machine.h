/* The emulated GPU of one host thread. A few blocks are resident at once, and each of their
 * threads is a fiber that runs until it has to wait. */
#pragma once

#include "backend/emulator/fiber.h"
#include "backend/emulator/shared.h"

#include <lanefold/kernel/emulator.h>

enum { RESIDENT_BLOCKS = 4, MOST_THREADS = LF_MOST_THREADS, WARP_LEVELS = 7, COPY_BYTES = 16 };

typedef struct pending_copy {
    void *to;
    const void *from;
} pending_copy;

typedef enum thread_state { READY, AT_BARRIER, IN_WARP_CALL, PAUSED, RETURNED } thread_state;

typedef struct gpu_thread {
    fiber fiber;
    struct gpu_block *block;
    uint32_t index, coordinates[3];
    thread_state state;
    const char *site;             /* where it waits */
    const char *call;             /* the primitive that it last called, or null */
    uint32_t word, source, width; /* of its warp call */
    uint64_t result;
    uint64_t met[WARP_LEVELS]; /* when it last passed a barrier of 2^level lanes or more */
    uint32_t loads;
    uint32_t copy_count, copy_capacity;
    pending_copy *copies;
} gpu_thread;

typedef struct gpu_block {
    uint32_t index, coordinates[3];
    uint32_t running; /* threads that have not returned; 0 when the place is free */
    uint32_t ready_count, paused_count, barrier_count;
    uint32_t idle_rounds; /* times that it could only pause, since anything last made progress */
    const char *barrier_site;
    uint64_t met; /* when it last passed a barrier, or started */
    shared_memory shared;
    uint16_t ready[MOST_THREADS];
    /* Lanes that have arrived, for every warp of every width: (MOST_THREADS + thread) / width. */
    uint8_t warp_counts[2 * MOST_THREADS];
    gpu_thread threads[MOST_THREADS];
} gpu_block;

typedef struct gpu_machine {
    const lf_emulator_kernel *kernel;
    const void *arguments;
    size_t shared_bytes;
    uint32_t threads, grid[3];
    uint64_t random, clock_ns;
    uint64_t now; /* counts barriers of every kind */
    bool failed;
    char failure[800];
    fiber host;
    gpu_block blocks[RESIDENT_BLOCKS];
} gpu_machine;

[[gnu::tls_model("initial-exec")]] extern thread_local gpu_machine *machine;
[[gnu::tls_model("initial-exec")]] extern thread_local gpu_thread *current;

static inline uint32_t random_below(uint32_t limit) {
    machine->random = machine->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)((machine->random >> 32) * limit >> 32);
}

static inline void make_ready(gpu_thread *thread) {
    thread->state = READY;
    thread->block->ready[thread->block->ready_count++] = (uint16_t)thread->index;
}

/* Runs other threads of the block, or other blocks, until the current thread is ready and chosen.
 */
void wait_for_turn(void);

/* Lets any resident block go next. */
void yield_block(void);

/* Notes that something happened which a waiting block may have been waiting for. */
void note_progress(void);

/* Runs every block of the machine's kernel, or stops at the first failure. */
void run_grid(uint32_t blocks);

/* Records the launch's failure. */
[[gnu::format(printf, 1, 2)]] void fail_launch(const char *format, ...);
