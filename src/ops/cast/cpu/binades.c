/* Casts from f32, f16 and bf16 to the signed floats of 8 bits or fewer, in lanes of 16 bits: twice
 * as many as byte.h can use. Within a binade a code is (item + offset) >> places, and tables give
 * both by the exponent. An f32 is first rounded to an odd bf16, which changes no result. */
#include "backend/cpu/look_up.h"
#include "ops/cast/cpu/items.h"

#if LF_LOOKS_UP

enum { LANES = LF_VECTOR_BYTES / 2, BINADES = 2 * LANES };
enum { FAINT_BINADES = 6 }; /* so far under the least normal value, all but 0 round alike */
typedef uint8_t bytes __attribute__((vector_size(LANES), aligned(1)));

typedef struct binades {
    lf_entries offsets[2], places[2], lost[2]; /* by the exponent's low bits */
    int16_t faint, largest, bound, infinity;   /* magnitudes of the input */
    int16_t fraction_bits, sign, nan, signless, positive_away, negative_away;
    bool wide, nearest;
} binades;
static_assert(sizeof(binades) <= sizeof(lf_cast_tables));

static void prepare(lf_cast_job job, lf_cast_tables *tables) {
    lf_format from = lf_format_of(job.from == LF_F16 ? LF_F16 : LF_BF16), to = lf_format_of(job.to);
    __builtin_assume(to.fraction_bits < from.fraction_bits);
    uint32_t least = from.bias - to.bias + 1, places = from.fraction_bits - to.fraction_bits;
    uint32_t rebias = (least - 1) << from.fraction_bits;
    uint32_t faint = job.from == LF_F16 ? 0 : least - FAINT_BINADES;
    binades *self = (binades *)tables;
    *self = (binades){
        .faint = (int16_t)(faint << from.fraction_bits),
        .largest = (int16_t)((to.largest << places) + rebias),
        .bound = (int16_t)(((job.saturate ? to.largest : to.overflow) << places) + rebias),
        .infinity = (int16_t)from.overflow,
        .fraction_bits = (int16_t)from.fraction_bits,
        .sign = (int16_t)to.sign,
        .nan = (int16_t)to.nan,
        .signless = (int16_t)lf_signless_code(to),
        .positive_away = (int16_t)lf_away(job.rounding, false),
        .negative_away = (int16_t)lf_away(job.rounding, true),
        .wide = job.from == LF_F32,
        .nearest = job.rounding == LF_NEAREST_EVEN,
    };
    for (uint32_t i = 0; i < BINADES; i++) {
        uint32_t exponent = lf_lesser(lf_greater(faint + (i - faint) % BINADES, 1), least);
        uint32_t shift = lf_lesser(places + least - exponent, 15), lost = (1U << shift) - 1;
        ((int16_t *)self->places)[i] = (int16_t)shift;
        ((int16_t *)self->lost)[i] = (int16_t)lost;
        ((int16_t *)self->offsets)[i] =
            (int16_t)((self->nearest ? lost / 2 : 0) - ((exponent - 1) << from.fraction_bits));
    }
}

LF_INLINE lf_entries all(int16_t value) { return (lf_entries){} + value; }

LF_INLINE lf_entries load(bool wide, const char *from) {
    const lf_entries *words = (const lf_entries *)from;
    if (!wide)
        return words[0];
    lf_entries evens = {};
    LF_UNROLL
    for (int i = 0; i < LANES; i++)
        evens[i] = (int16_t)(2 * i);
    lf_entries high = lf_look_up(words, evens + 1);
    return lf_choose(lf_look_up(words, evens) != 0, high | 1, high);
}

LF_INLINE bytes narrow(const binades *self, bool nearest, lf_entries item) {
    typedef uint16_t sums __attribute__((vector_size(LF_VECTOR_BYTES)));
    lf_entries magnitude = item & INT16_MAX, bound = all(self->bound);
    lf_entries negative = item <= (int16_t)(self->infinity | INT16_MIN);
    lf_entries away = lf_choose(negative, all(self->negative_away), all(self->positive_away));
    if (!nearest)
        bound = lf_choose((sums)(magnitude | away) < (uint16_t)self->infinity, all(self->largest),
                          bound);
    lf_entries held = LF_MAXIMUM(LF_MINIMUM(magnitude, bound), all(self->faint));
    lf_entries exponent = held >> self->fraction_bits;
    sums places = (sums)lf_look_up(self->places, exponent);
    sums sum = (sums)held + (sums)lf_look_up(self->offsets, exponent);
    sum += nearest ? sum >> places & 1
                   : (sums)(lf_look_up(self->lost, exponent) & away & (magnitude != 0));
    lf_entries code = (lf_entries)(sum >> places);
    code = lf_choose(negative & (code != self->signless), code | self->sign, code);
    return __builtin_convertvector(lf_choose(magnitude > self->infinity, all(self->nan), code),
                                   bytes);
}

LF_INLINE void run_as(binades self, bool wide, bool nearest, char *to, const char *from,
                      int64_t count) {
    int64_t size = wide ? 4 : 2, done = 0;
    for (; done + 2 * LANES <= count; done += 2 * LANES) {
        bytes first = narrow(&self, nearest, load(wide, from + done * size));
        bytes second = narrow(&self, nearest, load(wide, from + (done + LANES) * size));
        *(bytes *)(to + done) = first;
        *(bytes *)(to + done + LANES) = second;
    }
    for (; done < count; done += LANES) {
        char last[2 * LF_VECTOR_BYTES] = {};
        int64_t items = LF_MINIMUM(count - done, LANES);
        __builtin_memcpy(last, from + done * size, (size_t)(items * size));
        bytes codes = narrow(&self, nearest, load(wide, last));
        __builtin_memcpy(to + done, &codes, (size_t)items);
    }
}

static void run(const void *tables, void *to, const void *const *from, int32_t count) {
    const binades *self = tables;
    if (self->wide && self->nearest)
        run_as(*self, true, true, to, from[0], count);
    else if (self->wide)
        run_as(*self, true, false, to, from[0], count);
    else if (self->nearest)
        run_as(*self, false, true, to, from[0], count);
    else
        run_as(*self, false, false, to, from[0], count);
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run, prepare};

#endif
