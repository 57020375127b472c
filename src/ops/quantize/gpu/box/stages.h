/* Moving a box between memory and its stages. See lf_stages. Device code. */
#pragma once

#include "ops/quantize/gpu/box/walk.h"
#include "ops/quantize/gpu/values.h"

/* Where the box's first item lies in each stage. */
LF_DEVICE char *wide_stage(const lf_quantize_plan *plan, const box *box) {
    uint32_t address =
        (uint32_t)(uintptr_t)plan->wide + (uint32_t)box->at[LF_WIDE] * staged_size(plan->wide_type);
    return (char *)lf_shared_memory() + address % CHUNK;
}

LF_DEVICE uint8_t *code_stage(const lf_stages *self, const box *box) {
    return (uint8_t *)lf_shared_memory() + self->codes +
           (uint32_t)box->at[LF_VALUES] % LF_CODES_AT_ONCE;
}

typedef struct piece {
    char *items;
    uint8_t *codes;
    int32_t count; /* may be less than 1 */
    int64_t scale;
} piece;

LF_DEVICE piece piece_at(const lf_stages *self, const lf_quantize_plan *plan, const box *box,
                         uint32_t span, uint32_t member) {
    lf_spot start = spot_at(&self->spans, span);
    uint32_t skipped = member * (uint32_t)self->piece_items;
    int32_t columns = LF_MINIMUM(box->columns - (int32_t)start.column, self->span_items);
    return (piece){wide_stage(plan, box) + (start.stage[LF_WIDE] + skipped * self->steps[LF_WIDE]) *
                                               staged_size(plan->wide_type),
                   code_stage(self, box) + start.stage[LF_VALUES] +
                       skipped * self->steps[LF_VALUES],
                   span < self->spans.total && member < self->members
                       ? LF_MINIMUM(columns - (int32_t)skipped, self->piece_items)
                       : 0,
                   scale_offset_at(plan, box, start, start.stage[LF_SCALES])};
}

LF_DEVICE uint32_t given_scale(const lf_quantize_plan *plan, const piece *piece) {
    return piece->count > 0 ? load_scale_at(plan->scaling.type, plan->scales, piece->scale) : 0;
}

/* Copies those bytes of a line of wide items that are in no chunk. */
LF_DEVICE void copy_ends(team team, line_parts bytes, const char *from, char *to) {
    LF_ROLLED
    for (int32_t i = 2 * team.member; i < bytes.singles; i += 2 * team.size)
        *(uint16_t *)(to + single_at(bytes, i)) = *(const uint16_t *)(from + single_at(bytes, i));
}

LF_DEVICE void stage_items(const lf_stages *self, const lf_quantize_plan *plan, const box *box) {
    const lf_lines *lines = &self->lines[LF_WIDE];
    int32_t size = (int32_t)staged_size(plan->wide_type);
    team team = team_of(lines);
    LF_ROLLED
    for (uint32_t number = team.number; number < lines->starts.total; number += team.count) {
        lf_spot start = spot_at(&lines->starts, number);
        const char *line = plan->wide + offset_at(box, start, LF_WIDE) * size;
        char *staged = wide_stage(plan, box) + start.stage[LF_WIDE] * (uint32_t)size;
        int32_t bytes = line_items(lines, box, start) * size;
        int32_t from = -(int32_t)((uintptr_t)line % CHUNK);
        int32_t chunks = bytes ? (int32_t)((uint32_t)(bytes - from + CHUNK - 1) / CHUNK) : 0;
        if (line + from < plan->wide_low || line + from + chunks * CHUNK > plan->wide_high) {
            line_parts parts = parts_of((int64_t)(uintptr_t)line, bytes, CHUNK);
            copy_ends(team, parts, line, staged);
            from = parts.head, chunks = parts.groups;
        }
        const chunk *source = (const chunk *)(line + from);
        int32_t next = first_group(team, (uint32_t)(uintptr_t)source / CHUNK, CHUNK);
        LF_ROLLED
        for (; group_for(next) < chunks; next += team.size)
            lf_copy_async((chunk *)(staged + from) + group_for(next),
                          source + (uint32_t)group_for(next));
    }
}

LF_DEVICE void store_codes(char *first, uint32_t bits, chunk bytes) {
    codes low = {{bytes[0], bytes[1]}}, high = {{bytes[2], bytes[3]}};
    if (bits == 8) {
        *(chunk *)first = bytes;
    } else if (bits == 4) {
        *(uint64_t *)first = nibbles(low) | (uint64_t)nibbles(high) << 32;
    } else {
        uint64_t early = squeezed(6, low), late = squeezed(6, high);
        ((uint32_t *)first)[0] = (uint32_t)early;
        ((uint32_t *)first)[1] = (uint32_t)(early >> 32 | late << 16);
        ((uint32_t *)first)[2] = (uint32_t)(late >> 16);
    }
}

/* Stores a line's bytes that are in no group. It may share the first and the last with others. */
LF_DEVICE void store_ends(uint32_t bits, team team, line_parts parts, int64_t offset,
                          const uint8_t *staged, char *values) {
    int32_t width = (int32_t)bits, shift = (int32_t)((uint32_t)offset * bits & 7);
    int32_t end = (parts.singles + parts.grouped) * width, ones = (1 << bits) - 1;
    line_parts bytes = {(shift + parts.head * width + 7) >> 3,
                        parts.singles ? (shift + parts.singles * width + 7) >> 3 : 0,
                        parts.grouped * width >> 3};
    LF_ROLLED
    for (int32_t i = team.member; i < bytes.singles; i += team.size) {
        int32_t byte = single_at(bytes, i), bit = 8 * byte - shift;
        char *target = values + (offset * width >> 3) + byte;
        if (bits == 8) {
            *target = (char)staged[byte];
            continue;
        }
        int32_t code = (int32_t)((uint32_t)(bit + width) / bits) - 1;
        int32_t pair = (staged[code] & ones) | staged[code + 1] << bits;
        int32_t mask = 0xFF << LF_MAXIMUM(-bit, 0) & 0xFF >> LF_MAXIMUM(bit + 8 - end, 0);
        lf_merge_byte(target, (uint8_t)mask, (uint8_t)(pair >> (bit - code * width)));
    }
}

LF_DEVICE void unstage_codes(const lf_stages *self, uint32_t bits, char *values, const box *box) {
    const lf_lines *lines = &self->lines[LF_VALUES];
    uint32_t group_bytes = LF_CODES_AT_ONCE * bits / 8;
    team team = team_of(lines);
    LF_ROLLED
    for (uint32_t number = team.number; number < lines->starts.total; number += team.count) {
        lf_spot start = spot_at(&lines->starts, number);
        int64_t offset = offset_at(box, start, LF_VALUES);
        const uint8_t *staged = code_stage(self, box) + start.stage[LF_VALUES];
        line_parts parts = parts_of(offset, line_items(lines, box, start), LF_CODES_AT_ONCE);
        char *target = values + ((offset + parts.head) * bits >> 3);
        uint32_t in_memory = bits == 6 ? 0 : (uint32_t)(uintptr_t)target / group_bytes;
        int32_t next = first_group(team, in_memory, group_bytes);
        LF_ROLLED
        for (; group_for(next) < parts.groups; next += team.size)
            store_codes(target + (uint64_t)(uint32_t)group_for(next) * group_bytes, bits,
                        ((const chunk *)(staged + parts.head))[group_for(next)]);
        if (parts.singles)
            store_ends(bits, team, parts, offset, staged, values);
    }
}
