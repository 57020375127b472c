/* A tile in shared memory, laid out so that neither rows nor stripes have bank conflicts.
 *
 * A row is one thread's items in the blocked arrangement. Rows whose size has a factor of 2^k all
 * start in the same few banks. Padding would cure that at a cost in space; here the units within
 * each 128-byte line are permuted instead, by an exclusive or with the number of the line:
 *
 *     rows of 4 units, and 8 units to a line      line 0    a0 a1 a2 a3  b0 b1 b2 b3
 *                                                 line 1    c1 c0 c3 c2  d1 d0 d3 d2
 *                                                 line 2    e2 e3 e0 e1  f2 f3 f0 f1
 *
 * A stripe reads whole lines, so the permutation does not disturb it. */
#ifndef LANEFOLD_KERNEL_STAGE_H
#define LANEFOLD_KERNEL_STAGE_H

#include "group.h"

enum { LF_WIDEST_ACCESS = 16, LF_BANK_BYTES = 4, LF_LINE_BYTES = 128 };

typedef uint16_t __attribute__((may_alias)) lf_bits16;
typedef uint32_t __attribute__((may_alias)) lf_bits32;
typedef uint64_t __attribute__((may_alias)) lf_bits64;
typedef LF_FOUR_WORDS lf_bits128;

#define LF_READ_AS(type, own, memory)                                                              \
    {                                                                                              \
        type lf_value = *(const type *)(memory);                                                   \
        LF_COPY_BYTES(own, &lf_value, sizeof lf_value);                                            \
    }
#define LF_WRITE_AS(type, memory, own)                                                             \
    {                                                                                              \
        type lf_value;                                                                             \
        LF_COPY_BYTES(&lf_value, own, sizeof lf_value);                                            \
        *(type *)(memory) = lf_value;                                                              \
    }

/* One access of `width` bytes, to which `memory` is aligned. `own` lives in registers. */
LF_DEVICE void lf_access(bool writes, char *memory, char *own, uint32_t width) {
    switch (width * 2 + writes) {
    case 2: *own = *memory; break;
    case 3: *memory = *own; break;
    case 4: LF_READ_AS(lf_bits16, own, memory) break;
    case 5: LF_WRITE_AS(lf_bits16, memory, own) break;
    case 8: LF_READ_AS(lf_bits32, own, memory) break;
    case 9: LF_WRITE_AS(lf_bits32, memory, own) break;
    case 16: LF_READ_AS(lf_bits64, own, memory) break;
    case 17: LF_WRITE_AS(lf_bits64, memory, own) break;
    case 32: LF_READ_AS(lf_bits128, own, memory) break;
    default: LF_WRITE_AS(lf_bits128, memory, own)
    }
}

/* The widest access that divides `bytes`. */
LF_DEVICE uint32_t lf_access_width(uint32_t bytes) {
    return lf_smaller(bytes & (0 - bytes), LF_WIDEST_ACCESS);
}

typedef struct lf_staging {
    char *bytes;
    uint32_t size, row; /* of an item and of a row */
    uint32_t unit;      /* the bytes that stay together */
    uint32_t divisor, mask, period;
    uint32_t twist; /* keeps apart the warps that share a wave */
} lf_staging;

/* Rows move fastest in units of LF_WIDEST_ACCESS. Where single items go to and from the places of
 * a row, as in a scatter, a unit of 0 asks for the narrowest. */
LF_DEVICE lf_staging lf_stage_at(void *storage, lf_tile_shape shape, uint32_t unit) {
    uint32_t row = shape.each * shape.size, factor = row & (0 - row);
    unit = unit ? unit : lf_larger(lf_access_width(shape.size), LF_BANK_BYTES);
    uint32_t span = lf_larger(lf_smaller(factor, LF_LINE_BYTES), unit);
    uint32_t divisor = lf_larger(factor, LF_LINE_BYTES) / unit, twist = 0;
    uint32_t width = lf_group_width(shape.group);
    if (width < 32) {
        uint32_t room = lf_smaller(factor * width, LF_LINE_BYTES);
        twist = lf_lane_index() / width / (LF_LINE_BYTES / room) * width * shape.size;
        twist &= (room - 1) & ~(unit - 1);
    }
    return (lf_staging){(char *)storage, shape.size,     row,  unit, divisor,
                        span - unit,     divisor * span, twist};
}

/* The byte at `start + step`. Steps that are constant share their arithmetic. In a slice, a step
 * may be negative. */
LF_DEVICE char *lf_stage_byte(lf_staging stage, uint32_t start, uint32_t step) {
    uint32_t whole = stage.mask | stage.twist ? step & (0 - stage.period) : step;
    uint32_t offset = start + (step - whole);
    offset ^= (offset / stage.divisor & stage.mask) ^ stage.twist;
    return stage.bytes + ((ptrdiff_t)offset + (int32_t)whole);
}

LF_DEVICE void lf_stage_access(lf_staging stage, bool writes, uint32_t start, uint32_t step,
                               char *own, uint32_t bytes) {
    uint32_t width = lf_smaller(lf_access_width(bytes), stage.unit);
    LF_UNROLL
    for (uint32_t at = 0; at < bytes; at += width) {
        char *shared = lf_stage_byte(stage, start, step + at);
        lf_note_access(shared, width, writes);
        lf_access(writes, shared, own + at, width);
    }
}

LF_DEVICE void lf_stage_put(lf_staging stage, uint32_t position, const void *item) {
    lf_stage_access(stage, true, position * stage.size, 0, (char *)item, stage.size);
}

LF_DEVICE void lf_stage_get(lf_staging stage, uint32_t position, void *item) {
    lf_stage_access(stage, false, position * stage.size, 0, (char *)item, stage.size);
}

LF_DEVICE void lf_stage_put_row(lf_staging stage, uint32_t row, const void *items) {
    lf_stage_access(stage, true, row * stage.row, 0, (char *)items, stage.row);
}

LF_DEVICE void lf_stage_get_row(lf_staging stage, uint32_t row, void *items) {
    lf_stage_access(stage, false, row * stage.row, 0, (char *)items, stage.row);
}

/* A plain array of items. */
LF_DEVICE lf_staging lf_stage_plain(void *storage, size_t size) {
    uint32_t bytes = (uint32_t)size;
    return (lf_staging){(char *)storage, bytes, bytes, LF_WIDEST_ACCESS, 1, 0, 1, 0};
}

#endif
