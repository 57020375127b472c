/* The list of kernels, and the machine that each host thread launches them on. */
#include "backend/emulator/machine.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

thread_local gpu_machine *machine;
thread_local gpu_thread *current;

static const lf_emulator_kernel *kernels;
static pthread_key_t machine_key;

/* Called by constructors, which the loader runs one at a time. */
void lf_emulator_register(lf_emulator_kernel *kernel) {
    kernel->next = kernels;
    __atomic_store_n(&kernels, kernel, __ATOMIC_RELEASE);
}

const lf_emulator_kernel *lf_emulator_kernels(void) {
    return __atomic_load_n(&kernels, __ATOMIC_ACQUIRE);
}

static void destroy_machine(void *memory) {
    gpu_machine *self = memory;
    for (gpu_block *block = self->blocks; block < self->blocks + RESIDENT_BLOCKS; block++) {
        shared_destroy(&block->shared);
        for (int i = 0; i < MOST_THREADS; i++) {
            fiber_destroy(&block->threads[i].fiber);
            free(block->threads[i].copies);
        }
    }
    free(self);
    machine = nullptr;
}

[[gnu::constructor]] static void create_key(void) {
    pthread_key_create(&machine_key, destroy_machine);
}

static uint64_t mix(uint64_t state, uint64_t value) {
    state = (state ^ value) * 0x9E3779B97F4A7C15ULL;
    return state ^ state >> 29;
}

const char *lf_emulator_launch(const lf_emulator_kernel *kernel, const uint32_t blocks[3],
                               size_t shared_bytes, const void *arguments) {
    if (!machine) {
        machine = calloc(1, sizeof *machine);
        if (!machine)
            return "no host memory for the emulator";
        pthread_setspecific(machine_key, machine);
    }
    machine->kernel = kernel;
    machine->arguments = arguments;
    machine->shared_bytes = shared_bytes;
    machine->threads = LF_THREADS(kernel->block);
    memcpy(machine->grid, blocks, sizeof machine->grid);
    machine->failed = false;
    uint32_t count;
    bool too_many = __builtin_mul_overflow(blocks[0], blocks[1], &count) ||
                    __builtin_mul_overflow(count, blocks[2], &count);
    const char *seed = getenv("LANEFOLD_EMULATOR_SEED");
    char *end = "";
    machine->random = mix(mix(mix(1, seed ? strtoull(seed, &end, 10) : 0), count), shared_bytes);
    if (*end)
        fail_launch("LANEFOLD_EMULATOR_SEED is \"%.32s\", which is not a whole number", seed);
    else if (too_many || count == 0 || !LF_IS_BLOCK(kernel->block))
        fail_launch("cannot launch %u by %u by %u blocks of %u threads", blocks[0], blocks[1],
                    blocks[2], machine->threads);
    else if (shared_bytes > MOST_SHARED_BYTES)
        fail_launch("cannot have %zu bytes of shared memory", shared_bytes);
    else
        run_grid(count);
    return machine->failed ? machine->failure : nullptr;
}
