/* Comparing a batch's results with the right ones, on any device. */
#pragma once

#include "oracle/format.h"

/* Results are compared a group at a time, and one by one only where that finds a difference. */
enum { GROUP_BYTES = 16 };

/* Outputs are filled with this first, so that a result which is never written shows. */
enum { POISON = 0xA5 };

typedef struct judging {
    const void *got;      /* packed if the format is */
    const void *expected; /* never packed */
    uint32_t count;
    format format;
    lf_check_validator validators[2]; /* of the even and the odd items */
    /* For kernels: a thread that finds differences adds two tallies to this list. */
    lf_check_tally *tallies;
    uint32_t *finders;
} judging;

LF_INLINE void merge_tally(lf_check_tally *sum, lf_check_tally more) {
    sum->tried += more.tried;
    sum->different += more.different;
    sum->failed += more.failed;
    sum->worst_ulps = MAX(sum->worst_ulps, more.worst_ulps);
    sum->worst_absolute = MAX(sum->worst_absolute, more.worst_absolute);
    sum->worst_relative = MAX(sum->worst_relative, more.worst_relative);
}

/* Of a finite float. */
LF_INLINE double magnitude_of(format self, uint64_t code) {
    if (self.bits == 64)
        return __builtin_bit_cast(double, code & ~self.sign);
    number value = decode(self, code);
    return (double)value.significand *
           __builtin_bit_cast(double, (uint64_t)(value.exponent + 1023) << 52);
}

LF_INLINE lf_check_tally measure_error(format self, uint64_t got, uint64_t expected) {
    const double infinity = __builtin_inf();
    number a = decode(self, got), b = decode(self, expected);
    bool stray_bits = got > (self.family == BOOLEAN ? 1 : low_bits(self.bits));
    if (stray_bits || (a.kind == NOT_A_NUMBER) != (b.kind == NOT_A_NUMBER))
        return (lf_check_tally){0, 1, 0, infinity, infinity, infinity};
    if (a.kind == NOT_A_NUMBER)
        return (lf_check_tally){0, 1};

    uint64_t x = rank_of(self, got), y = rank_of(self, expected);
    bool opposed = a.negative != b.negative;
    double ulps = opposed ? (double)x + (double)y : (double)(MAX(x, y) - MIN(x, y));
    if (a.kind == INFINITE || b.kind == INFINITE)
        return (lf_check_tally){0, 1, 0, ulps, infinity, infinity};
    double absolute = ulps, size = (double)y;
    if (is_float(self)) {
        size = magnitude_of(self, expected);
        absolute = __builtin_fabs(magnitude_of(self, got) + (opposed ? size : -size));
    }
    return (lf_check_tally){0, 1, 0, ulps, absolute, absolute == 0 ? 0 : absolute / size};
}

/* Two codes that differ. */
LF_INLINE lf_check_tally judge_codes(format self, lf_check_validator validator, uint64_t got,
                                     uint64_t expected) {
    lf_check_tally verdict = measure_error(self, got, expected);
    switch (validator.measure) {
    case LF_CHECK_ULPS: verdict.failed = verdict.worst_ulps > validator.tolerance; break;
    case LF_CHECK_ABSOLUTE: verdict.failed = verdict.worst_absolute > validator.tolerance; break;
    case LF_CHECK_RELATIVE: verdict.failed = verdict.worst_relative > validator.tolerance; break;
    case LF_CHECK_ANY_NAN:
        verdict.failed = verdict.worst_ulps > 0 || decode(self, got).kind != NOT_A_NUMBER;
        break;
    default: verdict.failed = 1;
    }
    return verdict;
}

LF_INLINE uint32_t group_items(const judging *job) {
    return GROUP_BYTES / width_of(job->format.stored_bits);
}

LF_INLINE bool group_is_right(const judging *job, uint32_t group) {
    typedef uint32_t words __attribute__((vector_size(GROUP_BYTES)));
    words wanted = ((const words *)job->expected)[group];
    uint32_t bits = job->format.stored_bits;
    if (bits >= 8)
        return __builtin_reduce_or(wanted ^ ((const words *)job->got)[group]) == 0;
    const uint32_t *got = (const uint32_t *)job->got + group * bits / 2;
    uint32_t a = squeeze(wanted[0], bits), b = squeeze(wanted[1], bits);
    uint32_t c = squeeze(wanted[2], bits), d = squeeze(wanted[3], bits);
    if (bits == 4)
        return ((got[0] ^ (a | b << 16)) | (got[1] ^ (c | d << 16))) == 0;
    return ((got[0] ^ (a | b << 24)) | (got[1] ^ (b >> 8 | c << 16)) |
            (got[2] ^ (c >> 16 | d << 8))) == 0;
}

LF_INLINE void judge_item(const judging *job, lf_check_validator validator, uint32_t index,
                          lf_check_tally *tally) {
    uint64_t got = load_packed(job->got, job->format.stored_bits, index);
    uint64_t expected = load_item(job->expected, width_of(job->format.stored_bits), index);
    if (got != expected)
        merge_tally(tally, judge_codes(job->format, validator, got, expected));
}

/* Judges every `stride`th group from `first` on. Leaves the count of those tried to the caller. */
LF_INLINE void judge_groups(const judging *job, uint32_t first, uint32_t stride,
                            lf_check_tally tallies[2]) {
    uint32_t items = group_items(job);
    for (uint32_t group = first; group < job->count / items; group += stride) {
        if (__builtin_expect(group_is_right(job, group), true))
            continue;
        LF_ROLLED
        for (uint32_t i = group * items; i < (group + 1) * items; i += 2) {
            judge_item(job, job->validators[0], i, &tallies[0]);
            judge_item(job, job->validators[1], i + 1, &tallies[1]);
        }
    }
}
