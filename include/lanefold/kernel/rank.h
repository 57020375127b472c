/* Radix ranking: where each item would go in a stable sort by one digit.
 *
 * lf_group_radix_rank(group, arrangement, bits, digits, ranks, count, starts, storage)
 *
 * `digits` and `ranks` are arrays of uint32_t, and each digit is below 2^bits. Unless `starts` is
 * null, starts[d] gets the number of real items with a digit below d; it is an array of 2^bits in
 * shared or global memory. Items past `count` keep their positions. A tile has 65,535 items at
 * most. The storage is LF_RANK_BYTES.
 *
 * LF_BLOCKED gives each thread a column of 16-bit counters, as in Merrill and Grimshaw's "High
 * Performance and Scalable Radix Sorting", and suits up to 5 bits. LF_WARP_STRIPED gives each wave
 * a row of them, and finds the lanes that share a digit by ballots, as in Adinets and Merrill's
 * "Onesweep"; it suits up to 10. */
#ifndef LANEFOLD_KERNEL_RANK_H
#define LANEFOLD_KERNEL_RANK_H

#include "operators.h"

/* Where stage.h would permute a column's counters unevenly, a word of padding takes its place. */
#define LF_RANK_PADDING(group, arrangement, bits)                                                  \
    ((arrangement) == LF_BLOCKED && (bits) > 3 && LF_THREADS(group) % (4U << (bits)) != 0)
#define LF_RANK_COUNTER_BYTES(group, arrangement, bits)                                            \
    LF_ROUND_UP(                                                                                   \
        ((2U << (bits)) + 4U * LF_RANK_PADDING(group, arrangement, bits)) *                        \
            LF_DIVIDE_UP(LF_THREADS(group), (arrangement) == LF_BLOCKED ? 1U : LF_WAVE_SIZE),      \
        16U)

/* A sliced scan wins back the padding's space, and a large block's registers. */
#define LF_RANK_SCAN_GROUP(group, arrangement, bits)                                               \
    (LF_THREADS(group) > LF_MOST_PARTIALS || LF_RANK_PADDING(group, arrangement, bits)             \
         ? LF_SLICED(group)                                                                        \
         : (lf_group)(group))
#define LF_RANK_BYTES(group, arrangement, bits)                                                    \
    (LF_RANK_COUNTER_BYTES(group, arrangement, bits) +                                             \
     LF_SCAN_BYTES(LF_RANK_SCAN_GROUP(group, arrangement, bits), uint32_t))

#define LF_ASSERT_RANKABLE(group, items)                                                           \
    LF_ASSERT(LF_THREADS(group) * LF_EACH(items) <= UINT16_MAX, "a tile has 65,535 items at most")

LF_DEVICE uint32_t lf_counter_get(char *counter) {
    lf_note_access(counter, sizeof(lf_bits16), false);
    return *(lf_bits16 *)counter;
}

LF_DEVICE void lf_counter_put(char *counter, uint32_t value) {
    lf_note_access(counter, sizeof(lf_bits16), true);
    *(lf_bits16 *)counter = (uint16_t)value;
}

/* The sum of the earlier threads' values. The scan's storage follows the counters. */
LF_DEVICE uint32_t lf_sum_before(lf_group group, lf_arrangement arrangement, uint32_t bits,
                                 uint32_t value, char *storage, lf_sum_u32_options options) {
    options.exclusive = true;
    lf_sum_u32_scan_tile(LF_RANK_SCAN_GROUP(group, arrangement, bits), &value, 1, LF_WHOLE,
                         storage + LF_RANK_COUNTER_BYTES(group, arrangement, bits), options);
    return value;
}

/* A word holds a thread's counters for digits d and d + half. Word w of thread t is position
 * w * threads + t of a tile, so that one blocked scan orders both halves. */
LF_DEVICE char *lf_column_counter(lf_staging stage, lf_group group, uint32_t half, uint32_t digit) {
    return lf_stage_byte(stage, lf_group_rank(group) * 4,
                         digit % half * lf_group_threads(group) * 4) +
           digit / half * 2;
}

LF_DEVICE void lf_rank_by_columns(lf_group group, uint32_t each, uint32_t bits,
                                  const uint32_t *digits, uint32_t *ranks, uint32_t *starts,
                                  char *storage) {
    enum { MOST_WORDS = 33 };
    uint32_t threads = lf_group_threads(group), rank = lf_group_rank(group), half = 1U << bits >> 1;
    uint32_t words[MOST_WORDS], length = half + LF_RANK_PADDING(group, LF_BLOCKED, bits), sum = 0,
                                total;
    lf_staging stage = lf_stage_at(storage, lf_shape_of(group, length, 4, 4), LF_WIDEST_ACCESS);
    LF_UNROLL
    for (uint32_t word = 0; word < length; word++)
        lf_stage_access(stage, true, rank * 4, word * threads * 4, (char *)&sum, 4);
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++) {
        char *counter = lf_column_counter(stage, group, half, digits[i]);
        ranks[i] = lf_counter_get(counter);
        lf_counter_put(counter, ranks[i] + 1);
    }
    lf_group_barrier(group);

    lf_stage_get_row(stage, rank, words);
    LF_UNROLL
    for (uint32_t word = 0; word < length; word++)
        sum += words[word];
    sum = lf_sum_before(group, LF_BLOCKED, bits, sum, storage,
                        LF_OPTIONS(lf_sum_u32, .total = &total));
    lf_sum_u32_scan_items(words, length, length, sum + (total << 16), true, true,
                          LF_OPTIONS(lf_sum_u32));
    lf_stage_put_row(stage, rank, words);
    lf_group_barrier(group);

    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        ranks[i] += lf_counter_get(lf_column_counter(stage, group, half, digits[i]));
    for (uint32_t digit = rank; starts && digit < 2 * half; digit += threads)
        starts[digit] =
            lf_counter_get(lf_stage_byte(stage, 0, digit % half * threads * 4) + digit / half * 2);
}

/* Adds up one word of every row: two digits' counts. */
LF_DEVICE uint32_t lf_sum_column(lf_staging stage, uint32_t word, uint32_t rows, uint32_t words) {
    uint32_t sum = 0, counts;
    LF_UNROLL
    for (uint32_t row = 0; row < rows; row++) {
        lf_stage_get(stage, row * words + word, &counts);
        sum += counts;
    }
    return sum;
}

/* Turns the waves' counts into starts. A thread takes `each` neighbouring words of every row. */
LF_DEVICE void lf_scan_rows(lf_group group, uint32_t bits, uint32_t *starts, char *storage) {
    uint32_t threads = lf_group_threads(group), rows = lf_parts(threads, LF_WAVE_SIZE);
    uint32_t words = 1U << bits >> 1, each = lf_power_above(lf_parts(words, threads));
    uint32_t first = lf_group_rank(group) * each, all = 0;
    lf_staging stage = lf_stage_plain(storage, sizeof(uint32_t));
    if (first < words) {
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++)
            all += lf_sum_column(stage, first + i, rows, words);
    }
    uint32_t start = lf_sum_before(group, LF_WARP_STRIPED, bits, (all >> 16) + (all & UINT16_MAX),
                                   storage, LF_OPTIONS(lf_sum_u32));
    if (first >= words)
        return;
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++) {
        uint32_t word = first + i, sum = each == 1 ? all : lf_sum_column(stage, word, rows, words);
        uint32_t odd = start + (sum & UINT16_MAX), running = odd << 16 | start, counts;
        if (starts)
            starts[2 * word] = start, starts[2 * word + 1] = odd;
        LF_UNROLL
        for (uint32_t row = 0; row < rows; row++) {
            lf_stage_get(stage, row * words + word, &counts);
            lf_stage_put(stage, row * words + word, &running);
            running += counts;
        }
        start = odd + (sum >> 16);
    }
}

LF_DEVICE void lf_rank_by_ballots(lf_group group, uint32_t each, uint32_t bits,
                                  const uint32_t *digits, uint32_t *ranks, uint32_t *starts,
                                  char *storage) {
    uint32_t rank = lf_group_rank(group), width = lf_group_width(group), lane = rank % width;
    uint32_t lanes = lf_group_positions(group, LF_WARP_STRIPED, each).step;
    uint32_t bytes = 2U << bits, zeros[4] = {}, piece = lf_access_width(bytes);
    char *row = storage + rank / width * bytes;
    for (uint32_t at = 0; at < bytes; at += lanes * piece)
        if (at + lane * piece < bytes)
            lf_stage_put(lf_stage_plain(row + at, piece), lane, zeros);
    bool packs = each > 16; /* a long row keeps each digit in its rank's register */
    lf_lanes below = ((lf_lanes)1 << lane) - 1;
    lf_lanes above = (lf_lanes)(~0ULL >> (64 - lanes)) & ~below << 1;
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++) {
        lf_lanes same = (lf_lanes)lf_warp_match(digits[i], bits, width);
        lf_warp_barrier(width);
        ranks[i] = lf_counter_get(row + 2 * digits[i]) + lf_count_lanes(same & below);
        lf_warp_barrier(width);
        if ((same & above) == 0)
            lf_counter_put(row + 2 * digits[i], ranks[i] + 1);
        if (packs) {
            ranks[i] += 2 * digits[i] << 16;
            LF_FORGET(ranks[i]);
        }
    }
    lf_group_barrier(group);
    lf_scan_rows(group, bits, starts, storage);
    lf_group_barrier(group);
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        ranks[i] = packs ? (ranks[i] & UINT16_MAX) + lf_counter_get(row + (ranks[i] >> 16))
                         : ranks[i] + lf_counter_get(row + 2 * digits[i]);
}

/* Overwrites the digits past `count`. */
LF_DEVICE void lf_tile_rank(lf_group group, lf_arrangement arrangement, uint32_t each,
                            uint32_t bits, uint32_t *digits, uint32_t *ranks, uint32_t count,
                            uint32_t *starts, void *storage) {
    lf_positions own = lf_group_positions(group, arrangement, each);
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++) {
        digits[i] = own.first + i * own.step < count ? digits[i] : (1U << bits) - 1;
        LF_CHECK(digits[i] >> bits == 0, "has the digit %u in slot %u, which is not of %u bits",
                 digits[i], i, bits);
    }
    if (arrangement == LF_BLOCKED)
        lf_rank_by_columns(group, each, bits, digits, ranks, starts, (char *)storage);
    else
        lf_rank_by_ballots(group, each, bits, digits, ranks, starts, (char *)storage);
}

#define lf_group_radix_rank(group, arrangement, bits, digits, ranks, count, starts, storage)       \
    do {                                                                                           \
        LF_ENTER("lf_group_radix_rank", group);                                                    \
        LF_ASSERT_ARRAY(digits);                                                                   \
        LF_ASSERT_ALIKE(digits, ranks);                                                            \
        LF_ASSERT_RANKABLE(group, digits);                                                         \
        LF_ASSERT((arrangement) != LF_STRIPED, "ranks are of blocked or warp-striped tiles");      \
        LF_ASSERT(                                                                                 \
            LF_WITHIN(bits, (arrangement) == LF_BLOCKED ? 6 : 12),                                 \
            "a digit has 1 to 6 bits in a blocked tile, and up to 12 in a warp-striped one");      \
        LF_ASSERT_STORAGE(storage, LF_RANK_BYTES(group, arrangement, bits));                       \
        LF_CONVERTED(uint32_t, lf_digits, digits);                                                 \
        lf_tile_rank(group, arrangement, LF_EACH(digits), bits, lf_digits, ranks, LF_COUNT(count), \
                     starts, storage);                                                             \
    } while (0)

#endif
