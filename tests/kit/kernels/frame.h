/* What the test kernels share. The build defines their shape: see ../CMakeLists.txt. */
#pragma once

#include "../task.h"

#ifdef LF_EMULATOR /* forced inlining would make these many builds several times longer */
#undef LF_DEVICE
#define LF_DEVICE __attribute__((noinline, unused)) static
#endif

#include <lanefold/kernel.h>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
typedef __half f2;
typedef __nv_bfloat16 b2;
#else
typedef _Float16 f2;
typedef __bf16 b2;
#endif

/* A letter for the kind, and the size in bytes. */
typedef uint8_t u1;
typedef uint16_t u2;
typedef uint32_t u4;
typedef uint64_t u8;
typedef int8_t i1;
typedef int16_t i2;
typedef int32_t i4;
typedef int64_t i8;
typedef float f4;
typedef double f8;
/* clang-format off */
typedef struct { uint8_t parts[3]; } s3;
typedef struct { uint16_t parts[3]; } s6;
typedef struct { uint32_t parts[2]; } s8, r8;
typedef struct { uint32_t parts[3]; } s12;
typedef struct { alignas(16) uint64_t parts[2]; } s16;
typedef struct { uint32_t parts[5]; } s20, r20;
typedef struct { uint64_t parts[3]; } s24;
typedef struct { uint8_t parts[33]; } s33;
typedef struct { alignas(32) uint64_t parts[8]; } s64;
/* clang-format on */

typedef ITEM item;
typedef OTHER other;

#define BLOCK LF_BLOCK_OF(BLOCK_X, BLOCK_Y, BLOCK_Z)
#if defined(WARP)
#define GROUP LF_WARP_OF(WARP)
#elif defined(SLICED)
#define GROUP LF_SLICED(BLOCK)
#elif BLOCK_Y * BLOCK_Z == 1
#define GROUP BLOCK_X
#else
#define GROUP BLOCK
#endif

enum { THREADS = LF_THREADS(GROUP), GROUPS = LF_THREADS(BLOCK) / THREADS };

/* Not by the kit's own arithmetic. */
LF_DEVICE uint32_t place_in_block(void) {
    return (lf_thread_coordinate(2) * BLOCK_Y + lf_thread_coordinate(1)) * BLOCK_X +
           lf_thread_coordinate(0);
}

/* Declares `name`, this group's own `type` in shared memory. */
#define OWN_SHARED(type, name)                                                                     \
    typedef type name##_of_groups[GROUPS];                                                         \
    LF_SHARED(name##_of_groups, name##_of_block);                                                  \
    __typeof__(type) *const name = &(*name##_of_block)[place_in_block() / THREADS]

/* A thread's view of its task. */
typedef struct work {
    task *task;
    char *areas;
    uint32_t area_bytes, rank;
} work;

LF_DEVICE work begin_round(job all, uint32_t round) {
    size_t number = (lf_block_index() * ROUNDS + round) * GROUPS + place_in_block() / THREADS;
    if (round > 0)
        lf_group_barrier(GROUP);
    return (work){&all.tasks[number], all.areas + number * AREAS * all.area_bytes, all.area_bytes,
                  place_in_block() % THREADS};
}

#define AREA(type, which) ((type *)(self.areas + (size_t)(which) * self.area_bytes))
#define COUNT (form & WHOLE ? LF_WHOLE : self.task->count)

#define EACH_SLOT(array)                                                                           \
    LF_UNROLL                                                                                      \
    for (uint32_t slot = 0; slot < LF_EACH(array); slot++)
#define SLOT_IN(array, which) AREA(__typeof__((array)[0]), which)[self.rank * LF_EACH(array) + slot]
#define READ(array, which) EACH_SLOT(array)(array)[slot] = SLOT_IN(array, which)
#define WRITE(array, which) EACH_SLOT(array) SLOT_IN(array, which) = (array)[slot]

/* Runs the file's CALL(form) for each of a group's tasks. For a GPU each form is compiled apart, as
 * a user's would be. For the emulator that would only take longer. */
#ifdef LF_EMULATOR
#define BY_FORM(forms) CALL(self.task->form)
#else
#define FORM_CASE(form)                                                                            \
    case form: CALL(form); break;
#define BY_FORM(forms)                                                                             \
    switch (self.task->form) { forms(FORM_CASE) default : break; }
#endif

#define RUN_TASKS(forms)                                                                           \
    LF_ROLLED                                                                                      \
    for (uint32_t round = 0; round < ROUNDS; round++) {                                            \
        work self = begin_round(arguments, round);                                                 \
        BY_FORM(forms);                                                                            \
    }
