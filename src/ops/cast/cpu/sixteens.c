/* Casts from 8 bits or fewer by a table of all the results, where the CPU looks up only 16 bytes at
 * once. So the table is in *rows* of 16 codes, and results of 16 bits have one for each byte. Each
 * row holds its difference from the one before it:
 *
 *     result = row 0 [code] ^ row 1 [code - 16] ^ row 2 [code - 32] ...
 *
 * in which a negative index gives 0. The codes from 128 on make a second such sum. */
#include "backend/cpu/look_up.h"
#include "ops/cast/cpu/items.h"

#ifdef LF_BYTE_ENTRIES

enum { CODES = 256, HALF = CODES / 2, ROW = LF_BYTE_ENTRIES };
typedef uint8_t row __attribute__((vector_size(ROW)));

typedef struct results {
    row rows[2][CODES / ROW]; /* of the low bytes, and of the high ones */
    uint32_t bits, size;      /* of the input's codes, and of a result */
} results;
static_assert(sizeof(results) <= sizeof(lf_cast_tables));

static void prepare(lf_cast_job job, lf_cast_tables *tables) {
    results *self = (results *)tables;
    uint8_t codes[CODES], found[2 * CODES];
    for (int i = 0; i < CODES; i++)
        codes[i] = (uint8_t)i;
    lf_cast_kernel(LF_PASTE(LF_ISA_, LF_ISA),
                   job)(&job, &(lf_map_batch){(char *)found, {(char *)codes}, CODES});
    self->bits = lf_code_bits(job.from);
    self->size = size_of(job.to);
    for (uint32_t byte = 0, size = self->size; byte < size; byte++) {
        for (uint32_t i = 0; i < CODES; i++)
            ((uint8_t *)self->rows[byte])[i] = size == 1 ? found[i] : found[2 * i + byte];
        for (int i = CODES / ROW - 1; i > 0; i--)
            self->rows[byte][i] ^= i == HALF / ROW ? (row){} : self->rows[byte][i - 1];
    }
}

LF_INLINE lf_bytes sum_rows(const row *rows, int count, lf_bytes indices) {
    lf_bytes sum = {};
    LF_UNROLL
    for (int i = 0; i < count; i++, indices = lf_hide(indices - ROW)) {
        lf_bytes table = {};
        LF_UNROLL
        for (int j = 0; j < LF_VECTOR_BYTES; j++)
            table[j] = (int8_t)rows[i][j % ROW];
        sum ^= lf_look_up_bytes(table, indices);
    }
    return sum;
}

LF_INLINE lf_bytes find(const row *rows, uint32_t bits, lf_bytes codes) {
    int count = LF_MINIMUM(1 << bits, HALF) / ROW;
    lf_bytes indices = codes & lf_all_bytes((uint32_t)(count * ROW - 1));
    lf_bytes low = sum_rows(rows, count, indices);
    return bits < 8 ? low : lf_choose_bytes(codes < 0, sum_rows(rows + count, count, indices), low);
}

LF_INLINE void store_words(lf_bytes *to, lf_bytes lows, lf_bytes highs) {
    LF_UNROLL
    for (int half = 0; half < 2; half++) {
        lf_bytes both = {};
        LF_UNROLL
        for (int i = 0; i < LF_VECTOR_BYTES; i++)
            both[i] = (i % 2 ? highs : lows)[half * LF_WORDS + i / 2];
        to[half] = both;
    }
}

LF_INLINE void run_as(const results *job, uint32_t bits, uint32_t size, lf_map_batch batch) {
    for (int64_t first = 0; lf_map_enter(&batch, first, size, 1, 1); first += LF_GROUP)
        for (int64_t i = first; i < first + LF_GROUP; i += LF_VECTOR_BYTES) {
            lf_bytes codes = *(const lf_bytes *)(batch.from[0] + i);
            lf_bytes *to = (lf_bytes *)(batch.to + i * size),
                     lows = find(job->rows[0], bits, codes);
            if (size == 1)
                *to = lows;
            else
                store_words(to, lows, find(job->rows[1], bits, codes));
        }
}

LF_INLINE void run_from(const results *job, uint32_t bits, const lf_map_batch *batch) {
    if (job->size == 1)
        run_as(job, bits, 1, *batch);
    else
        run_as(job, bits, 2, *batch);
}

static void run(const void *argument, const lf_map_batch *batch) {
    const results *job = argument;
    if (job->bits == 4)
        run_from(job, 4, batch);
    else if (job->bits == 6)
        run_from(job, 6, batch);
    else
        run_as(job, 8, 1, *batch);
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run, prepare};

#endif
