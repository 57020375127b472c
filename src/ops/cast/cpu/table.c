/* Casts from 8 bits or fewer to 16 or fewer, by a table of all the results. */
#include "backend/cpu/look_up.h"
#include "ops/cast/cpu/items.h"

#if LF_LOOKS_UP

enum { LANES = LF_VECTOR_BYTES / 2, CODES = 256, VECTORS = CODES / LANES };
typedef uint8_t bytes __attribute__((vector_size(LANES), aligned(1)));

typedef struct results {
    uint16_t of[CODES];
    bool whole_bytes; /* the input's codes have more than 6 bits */
    bool to_bytes;
} results;
static_assert(sizeof(results) <= sizeof(lf_cast_tables));

static void prepare(lf_cast_job job, lf_cast_tables *tables) {
    results *self = (results *)tables;
    uint8_t codes[CODES];
    for (int i = 0; i < CODES; i++)
        codes[i] = (uint8_t)i;
    self->whole_bytes = lf_code_bits(job.from) > 6;
    self->to_bytes = lf_code_bits(job.to) <= 8;
    lf_cast_kernel(LF_PASTE(LF_ISA_, LF_ISA), job)(&job, self->to_bytes ? (void *)codes : self->of,
                                                   (const void *[]){codes}, CODES);
    for (int i = 0; self->to_bytes && i < CODES; i++)
        self->of[i] = codes[i];
}

LF_INLINE lf_entries choose(lf_entries codes, int16_t bit, lf_entries clear, lf_entries set) {
    return lf_choose((codes & bit) != 0, set, clear);
}

LF_INLINE void look_up(const results *job, bool whole_bytes, bool to_bytes, char *to,
                       const uint8_t *from, int64_t count) {
    lf_entries table[VECTORS];
    __builtin_memcpy(table, job->of, sizeof table);
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        lf_entries codes = __builtin_convertvector(*(const bytes *)(from + i), lf_entries);
        lf_entries found = lf_look_up(table, codes);
        if (whole_bytes)
            found = choose(
                codes, 128, choose(codes, 64, found, lf_look_up(table + 2, codes)),
                choose(codes, 64, lf_look_up(table + 4, codes), lf_look_up(table + 6, codes)));
        if (to_bytes)
            *(bytes *)(to + i) = __builtin_convertvector(found, bytes);
        else
            *(lf_entries *)(to + 2 * i) = found;
    }
    LF_ROLLED
    for (; i < count; i++)
        lf_store_bits(to + i * (to_bytes ? 1 : 2), to_bytes ? 1 : 2, job->of[from[i]]);
}

static void run(const void *argument, void *to, const void *const *from, int32_t count) {
    const results *job = argument;
    if (job->whole_bytes && job->to_bytes)
        look_up(job, true, true, to, from[0], count);
    else if (job->whole_bytes)
        look_up(job, true, false, to, from[0], count);
    else if (job->to_bytes)
        look_up(job, false, true, to, from[0], count);
    else
        look_up(job, false, false, to, from[0], count);
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run, prepare};

#endif
