/* The host side of the emulator, which runs kernels on the CPU for testing and debugging. Compile
 * them with -DLF_EMULATOR -DLF_WAVE_SIZE=32 (or 64), and link liblanefold_emulator. */
#ifndef LANEFOLD_KERNEL_EMULATOR_H
#define LANEFOLD_KERNEL_EMULATOR_H

#include "../status.h"
#include "shape.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* LF_KERNEL(name, ...) defines one of these as `name_kernel`. */
typedef struct lf_emulator_kernel {
    const char *module;
    const char *name;
    void (*run)(const void *arguments);
    size_t argument_bytes;
    lf_group block;
    uint32_t wave_size;
    const struct lf_emulator_kernel *next;
} lf_emulator_kernel;

/* Runs a kernel to its end on the calling thread. Returns null, or why it could not finish; that
 * text is valid until the thread's next launch. The order of threads and blocks depends only on
 * the launch and on LANEFOLD_EMULATOR_SEED. */
LF_API const char *lf_emulator_launch(const lf_emulator_kernel *kernel, const uint32_t blocks[3],
                                      size_t shared_bytes, const void *arguments);

/* The first of all the kernels that have been loaded. */
LF_API const lf_emulator_kernel *lf_emulator_kernels(void);

/* The rest is for vendor/emulator.h. A `site` is a file and line. */

typedef enum lf_emulator_exchange {
    LF_EMULATOR_SHUFFLE,
    LF_EMULATOR_SHUFFLE_XOR,
    LF_EMULATOR_SHUFFLE_UP,
    LF_EMULATOR_SHUFFLE_DOWN,
    LF_EMULATOR_BALLOT,
    LF_EMULATOR_BARRIER
} lf_emulator_exchange;

LF_API void lf_emulator_register(lf_emulator_kernel *kernel);
LF_API __attribute__((const)) uint32_t lf_emulator_thread_rank(void);
LF_API __attribute__((const)) uint32_t lf_emulator_thread_coordinate(int axis);
LF_API __attribute__((const)) uint32_t lf_emulator_block_coordinate(int axis);
LF_API __attribute__((const)) uint32_t lf_emulator_block_count(int axis);
LF_API __attribute__((const)) void *lf_emulator_shared_memory(void);
LF_API void *lf_emulator_shared_variable(const void *key, size_t bytes);
LF_API void lf_emulator_note_call(const char *call, lf_group group);
LF_API void lf_emulator_note_access(const void *shared, size_t bytes, bool writes);
LF_API __attribute__((noreturn, format(printf, 1, 2))) void lf_emulator_fail(const char *format,
                                                                             ...);
LF_API void lf_emulator_barrier(const char *site);
LF_API uint64_t lf_emulator_warp(lf_emulator_exchange exchange, uint32_t word, uint32_t lane,
                                 uint32_t width, const char *site);
LF_API void lf_emulator_copy_async(void *shared, const void *global);
LF_API void lf_emulator_copy_wait(void);
LF_API uint32_t lf_emulator_shared_add(uint32_t *counter, uint32_t amount);
LF_API void lf_emulator_before_load(void);
LF_API void lf_emulator_before_store(void);
LF_API void lf_emulator_pause(const char *site);
LF_API uint64_t lf_emulator_clock_ns(void);

#endif
