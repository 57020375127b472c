/* Dequantisation where the values and the output lie in different orders, or are aligned
 * differently. It is turn.h backwards. */
#pragma once

#include "ops/quantize/gpu/box/stages.h"
#include "ops/quantize/gpu/results.h"

LF_DEVICE chunk spread_codes(const char *first, uint32_t bits) {
    chunk bytes;
    LF_UNROLL
    for (uint32_t i = 0; i < 4; i += 2) {
        uint64_t codes = load_codes(first + i * bits / 2, bits, LF_GROUP);
        bytes[i] = lf_spread(bits, (uint32_t)codes);
        bytes[i + 1] = lf_spread(bits, (uint32_t)(codes >> (bits == 4 ? 16 : 32)));
    }
    return bytes;
}

LF_DEVICE void stage_codes(const lf_stages *self, uint32_t bits, const char *values,
                           const box *box) {
    const lf_lines *lines = &self->lines[LF_VALUES];
    team team = team_of(lines);
    LF_ROLLED
    for (uint32_t number = team.number; number < lines->starts.total; number += team.count) {
        lf_spot start = spot_at(&lines->starts, number);
        int64_t offset = offset_at(box, start, LF_VALUES);
        uint8_t *staged = code_stage(self, box) + start.stage[LF_VALUES];
        line_parts parts = parts_of(offset, line_items(lines, box, start), LF_CODES_AT_ONCE);
        const char *source = values + ((offset + parts.head) * bits >> 3);
        chunk *target = (chunk *)(staged + parts.head);
        LF_ROLLED
        for (int32_t i = team.member; i < parts.groups; i += team.size) {
            const char *first = source + (uint64_t)(uint32_t)i * (LF_CODES_AT_ONCE * bits / 8);
            if (bits == 8)
                lf_copy_async(target + i, first);
            else
                target[i] = spread_codes(first, bits);
        }
        LF_ROLLED
        for (int32_t i = team.member; i < parts.singles; i += team.size)
            staged[single_at(parts, i)] =
                (uint8_t)lf_load_packed(values, bits, offset + single_at(parts, i));
    }
}

LF_DEVICE void unstage_items(const lf_stages *self, const lf_quantize_plan *plan, const box *box) {
    const lf_lines *lines = &self->lines[LF_WIDE];
    int32_t size = (int32_t)staged_size(plan->wide_type);
    team team = team_of(lines);
    LF_ROLLED
    for (uint32_t number = team.number; number < lines->starts.total; number += team.count) {
        lf_spot start = spot_at(&lines->starts, number);
        char *line = plan->wide + offset_at(box, start, LF_WIDE) * size;
        const char *staged = wide_stage(plan, box) + start.stage[LF_WIDE] * (uint32_t)size;
        line_parts bytes =
            parts_of((int64_t)(uintptr_t)line, line_items(lines, box, start) * size, CHUNK);
        chunk *target = (chunk *)(line + bytes.head);
        int32_t next = first_group(team, (uint32_t)(uintptr_t)target / CHUNK, CHUNK);
        LF_ROLLED
        for (; group_for(next) < bytes.groups; next += team.size)
            target[(uint32_t)group_for(next)] =
                ((const chunk *)(staged + bytes.head))[group_for(next)];
        copy_ends(team, bytes, staged, line);
    }
}

/* A short group's last item stands in for those that it lacks. */
LF_DEVICE void dequantize_staged(lf_type type, const lf_turn_arguments *arguments,
                                 const piece *piece, int32_t first, int32_t last,
                                 const float *table, float scale) {
    const lf_stages *self = &arguments->stages;
    float items[LF_GROUP];
    uint32_t columns[LF_GROUP], codes[2] = {};
    LF_UNROLL
    for (int32_t i = 0; i < LF_GROUP; i++)
        columns[i] = (uint32_t)(first + LF_MINIMUM(i, last));
    if (self->by_words && last >= LF_GROUP - 1) {
        LF_UNROLL
        for (int i = 0; i < 2; i++)
            codes[i] = ((const uint32_t *)(piece->codes + first))[i];
    } else {
        LF_KEEP_BRANCH(type);
        LF_UNROLL
        for (int32_t i = 0; i < LF_GROUP; i++)
            codes[i / 4] |= (uint32_t)piece->codes[columns[i] * self->steps[LF_VALUES]]
                            << i % 4 * 8;
    }
    decode_codes(arguments->job.plan.value_type, 8, codes[0] | (uint64_t)codes[1] << 32, LF_GROUP,
                 table, items);
    LF_UNROLL
    for (int32_t i = 0; i < LF_GROUP; i++)
        items[i] *= scale;
    chunk words[] = {narrowed(type, items), type == LF_F32 ? narrowed(type, items + 4) : (chunk){}};
    if (self->by_chunks && last >= LF_GROUP - 1) {
        LF_UNROLL
        for (uint32_t i = 0; i < lf_item_size(type) / 2; i++)
            ((chunk *)(piece->items + (size_t)first * lf_item_size(type)))[i] = words[i];
        return;
    }
    LF_KEEP_BRANCH(type);
    LF_UNROLL
    for (int32_t i = 0; i < LF_GROUP; i++)
        lf_store_bits(piece->items + columns[i] * (self->steps[LF_WIDE] * lf_item_size(type)),
                      lf_item_size(type),
                      type == LF_F32 ? words[i / 4][i % 4] : words[0][i / 2] >> i % 2 * 16);
}

LF_DEVICE void dequantize_piece(lf_type type, const lf_turn_arguments *self, const piece *piece,
                                const float *table, float scale) {
    int32_t first = 0;
    LF_ROLLED
    for (; first + LF_GROUP <= piece->count; first += LF_GROUP)
        dequantize_staged(type, self, piece, first, LF_GROUP, table, scale);
    if (first < piece->count)
        dequantize_staged(type, self, piece, first, piece->count - first - 1, table, scale);
}

LF_KERNEL(dequantize_turn, LF_BLOCK, lf_turn_arguments) {
    LF_SHARED(value_table, values);
    const lf_stages *stages = &arguments.stages;
    const lf_quantize_plan *plan = &arguments.job.plan;
    box box = box_of(&arguments.grid, plan);
    uint32_t teams = stages->teams.value, member = lf_divide(lf_thread_index(), &stages->teams);
    fill_values(plan, *values);
    lf_await_earlier_kernels();
    float tensor_scale = tensor_scale_of(plan);
    uint32_t span = lf_thread_index() - member * teams;
    piece next = piece_at(stages, plan, &box, span, member);
    uint32_t code = given_scale(plan, &next);
    if (arguments.job.bits == 8)
        stage_codes(stages, 8, plan->values, &box);
    else if (arguments.job.bits == 4)
        stage_codes(stages, 4, plan->values, &box);
    else
        stage_codes(stages, 6, plan->values, &box);
    lf_copy_wait();
    lf_block_barrier();
    LF_ROLLED /* a scale is asked for a turn before its use */
    while (span < stages->spans.total) {
        piece piece = next;
        float scale = lf_scale_value(plan->scaling.type, code, tensor_scale);
        next = piece_at(stages, plan, &box, span += teams, member);
        code = given_scale(plan, &next);
        if (plan->wide_type == LF_BF16)
            dequantize_piece(LF_BF16, &arguments, &piece, *values, scale);
        else if (plan->wide_type == LF_F16)
            dequantize_piece(LF_F16, &arguments, &piece, *values, scale);
        else
            dequantize_piece(LF_F32, &arguments, &piece, *values, scale);
    }
    lf_block_barrier();
    unstage_items(stages, plan, &box);
}
