/* Casts from 8 bits or fewer to 16 or fewer, by a table of all the results, where the CPU looks up
 * words. */
#include "backend/cpu/look_up.h"
#include "ops/cast/cpu/items.h"

#ifdef LF_WORD_ENTRIES

enum { CODES = 256, VECTORS = CODES / LF_WORDS };
typedef uint8_t half_vector __attribute__((vector_size(LF_WORDS), aligned(1)));

typedef struct results {
    uint16_t of[CODES]; /* if they are bytes, a word has those of the codes i and i + 128 */
    bool whole_bytes;   /* the input's codes have more than 6 bits */
    bool to_bytes;
} results;
static_assert(sizeof(results) <= sizeof(lf_cast_tables));

static void prepare(lf_cast_job job, lf_cast_tables *tables) {
    results *self = (results *)tables;
    uint8_t codes[CODES];
    self->whole_bytes = lf_code_bits(job.from) > 6;
    self->to_bytes = lf_code_bits(job.to) <= 8;
    for (int i = 0; i < CODES; i++)
        codes[i] = (uint8_t)(self->to_bytes ? i >> 1 | i << 7 : i);
    lf_cast_kernel(LF_PASTE(LF_ISA_, LF_ISA),
                   job)(&job, &(lf_map_batch){(char *)self->of, {(char *)codes}, CODES});
}

/* By the low 7 bits of each index, or else by 6. */
LF_INLINE lf_words look_up(const lf_words *table, bool seven, lf_words indices) {
    lf_words low = lf_look_up_words(table, indices);
    return seven ? lf_choose_words((indices & 64) != 0, lf_look_up_words(table + 2, indices), low)
                 : low;
}

LF_INLINE void find_words(const lf_words *table, bool whole_bytes, char *to, const char *from) {
    LF_UNROLL
    for (int i = 0; i < 2; i++) {
        lf_words codes = __builtin_convertvector(((const half_vector *)from)[i], lf_words);
        lf_words found = look_up(table, whole_bytes, codes);
        if (whole_bytes)
            found = lf_choose_words((codes & 128) != 0, look_up(table + 4, true, codes), found);
        ((lf_words *)to)[i] = found;
    }
}

LF_INLINE void find_bytes(const lf_words *table, bool whole_bytes, char *to, const char *from) {
    lf_words pairs = *(const lf_words *)from;
    lf_words even = look_up(table, whole_bytes, pairs),
             odd = look_up(table, whole_bytes, pairs >> 8);
    lf_bytes low = (lf_bytes)((even & 0xFF) | odd << 8),
             high = (lf_bytes)(even >> 8 | (odd & 0xFF00));
    *(lf_bytes *)to = whole_bytes ? lf_choose_bytes((lf_bytes)pairs < 0, high, low) : low;
}

LF_INLINE void run_as(const results *job, bool whole_bytes, bool to_bytes, lf_map_batch batch) {
    lf_words table[VECTORS];
    __builtin_memcpy(table, job->of, sizeof table);
    for (int64_t i = 0; lf_map_enter(&batch, i, to_bytes ? 1 : 2, 1, 1); i += LF_GROUP)
        if (to_bytes)
            find_bytes(table, whole_bytes, batch.to + i, batch.from[0] + i);
        else
            find_words(table, whole_bytes, batch.to + 2 * i, batch.from[0] + i);
}

static void run(const void *argument, const lf_map_batch *batch) {
    const results *job = argument;
    if (job->whole_bytes && job->to_bytes)
        run_as(job, true, true, *batch);
    else if (job->whole_bytes)
        run_as(job, true, false, *batch);
    else if (job->to_bytes)
        run_as(job, false, true, *batch);
    else
        run_as(job, false, false, *batch);
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run, prepare};

#endif
