/* Kernels for test_planted.py. Each breaks the one rule of check.py that its name gives, except
 * those whose names begin with "sound". */
#include <lanefold/kernel/vendor.h>

enum { THREADS = 256 };

typedef struct job {
    uint32_t *words;
    uint32_t count;
} job;

#define SHARED __gpu_local __attribute__((loader_uninitialized))
static SHARED uint32_t stage[THREADS];

LF_DEVICE void put(const job *self) { stage[lf_thread_index()] = self->words[lf_thread_index()]; }
LF_DEVICE void get(const job *self) { self->words[lf_thread_index()] = stage[self->count]; }

/* The compiler neither waits before this barrier nor knows of it. */
LF_DEVICE void bare_barrier(void) {
#ifdef __GFX12__
    __asm__ volatile("s_barrier_signal -1\ns_barrier_wait -1" ::: "memory");
#else
    __asm__ volatile("s_barrier" ::: "memory");
#endif
}

LF_DEVICE void release(void) { __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); }

LF_KERNEL(sound, THREADS, job) {
    LF_ROLLED
    for (uint32_t round = 0; round < arguments.count; round++) {
        put(&arguments);
        lf_block_barrier();
        get(&arguments);
        lf_block_barrier();
    }
}

/* A shuffle is a ds_ instruction that touches no memory. */
LF_KERNEL(sound_shuffle, THREADS, job) {
    uint32_t word = lf_shuffle_xor_word(lf_thread_index(), 1, LF_WAVE_SIZE);
    bare_barrier();
    arguments.words[lf_thread_index()] = word;
}

LF_KERNEL(no_wait, THREADS, job) {
    put(&arguments);
    bare_barrier();
    get(&arguments);
}

LF_KERNEL(wait_on_one_path, THREADS, job) {
    put(&arguments);
    if (arguments.count > 1) {
        release();
        arguments.words[0] = arguments.words[1] / arguments.count;
    }
    bare_barrier();
    get(&arguments);
}

/* Only the branch back leads from the store to the barrier. */
LF_KERNEL(no_wait_around_loop, THREADS, job) {
    LF_ROLLED
    for (uint32_t round = 0; round < arguments.count; round++) {
        bare_barrier();
        __asm__ volatile(".space 256"); /* so that the branch can be made a long one */
        stage[lf_thread_index() ^ round] = round;
    }
    lf_block_barrier();
    get(&arguments);
}

LF_KERNEL(partial_wait, THREADS, job) {
    put(&arguments);
#ifdef __GFX12__
    __asm__ volatile("s_wait_loadcnt_dscnt 0x1" ::: "memory");
#else
    __asm__ volatile("s_waitcnt vmcnt(0) lgkmcnt(1)" ::: "memory");
#endif
    bare_barrier();
    get(&arguments);
}

LF_KERNEL(no_wait_for_flat, THREADS, job) {
    uint32_t *word = (uint32_t *)&stage[lf_thread_index()];
    __asm__("" : "+v"(word));
    *word = 1;
    bare_barrier();
}

LF_KERNEL(no_wait_for_global, THREADS, job) {
    arguments.words[lf_thread_index()] = 1;
    bare_barrier();
}

#ifdef __GFX9__
LF_KERNEL(no_wait_for_direct_load, THREADS, job) {
    __builtin_amdgcn_global_load_lds((__gpu_global void *)arguments.words, stage, 4, 0, 0);
    __asm__ volatile("s_waitcnt lgkmcnt(0)" ::: "memory");
    bare_barrier();
}
#endif

#ifdef __GFX12__
LF_KERNEL(open_barrier, THREADS, job) {
    put(&arguments);
    release();
    __asm__ volatile("s_barrier_signal -1" ::: "memory");
    get(&arguments);
    __asm__ volatile("s_barrier_wait -1" ::: "memory");
}
#endif

LF_KERNEL(scratch, THREADS, job) {
    volatile uint32_t words[64];
    words[arguments.count] = 1;
    arguments.words[0] = words[lf_thread_index()];
}

/* A block of 1,024 threads leaves each at most 192 registers. */
LF_KERNEL(spill, 1024, job) {
    volatile uint32_t *from = arguments.words + lf_thread_index();
    uint32_t words[200];
    LF_UNROLL
    for (int i = 0; i < 200; i++)
        words[i] = *from;
    LF_UNROLL
    for (int i = 0; i < 200; i++)
        *from = words[i];
}

LF_KERNEL(dynamic_stack, THREADS, job) {
    volatile uint32_t words[arguments.count];
    words[0] = 1;
    arguments.words[0] = words[lf_thread_index()];
}

[[gnu::noinline]] static uint32_t outlined(uint32_t word) { return word * word; }

LF_KERNEL(call, THREADS, job) { arguments.words[0] = outlined(arguments.count); }

#ifdef __gfx950__ /* for the others, the compiler refuses it */
static SHARED uint32_t large_stage[(64 << 10) / sizeof(uint32_t) + 1];

LF_KERNEL(too_much_shared, THREADS, job) {
    large_stage[lf_thread_index()] = 1;
    arguments.words[0] = large_stage[arguments.count];
}
#endif

LF_KERNEL(fused_narrowing, THREADS, job) {
    const float *factors = (const float *)arguments.words + lf_thread_index();
    *(_Float16 *)arguments.words = (_Float16)__builtin_fmaf(factors[0], factors[1], factors[2]);
}
