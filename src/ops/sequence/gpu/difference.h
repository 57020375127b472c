/* Adjacent difference in any layout, item by item. A thread loads each of its items and their
 * neighbours, of which the caches serve one. */
#pragma once

#include "ops/sequence/gpu/boxes.h"
#include "ops/sequence/subtract.h"

LF_DEVICE item *item_of_slot(uintptr_t box, int32_t offset) {
    return (item *)lf_global(lf_slot_address(box, offset, ITEM_SIZE));
}

LF_DEVICE void subtract_items(lf_type type, item *items, const item *neighbours, uint32_t paired) {
    LF_UNROLL
    for (uint32_t i = 0; i < LF_DIFFERENCE_EACH; i++)
        items[i] = paired >> i & 1 ? (item)lf_subtract(type, items[i], neighbours[i]) : items[i];
}

LF_KERNEL(difference_items, BLOCK, lf_difference_job) {
    LF_SHARED(uint32_t, drawn);
    const lf_difference_job *job = &arguments;
    int32_t offsets[LF_DIFFERENCE_EACH][LF_MOST_OPERANDS];
    lf_slots slots = lf_tiling_slots(&job->tiling, lf_thread_index(), BLOCK, LF_DIFFERENCE_EACH,
                                     (uint32_t[LF_DIFFERENCE_EACH]){}, offsets);
    uint32_t inner = 0; /* the slots whose neighbour is in the box */
    LF_UNROLL
    for (uint32_t i = 0; i < LF_DIFFERENCE_EACH; i++)
        inner |= (uint32_t)(offsets[i][LF_PLACE_ALONG] > 0) << i;
    int64_t count;
    lf_await_earlier_kernels();
    if (!lf_count_get(&job->count, job->fault, &count))
        return;
    int64_t short_by = job->count.capacity - count;
    LF_ROLLED
    for (uint32_t turn = first_turn(job, drawn); turn < job->tiling.boxes;) {
        lf_tiling_box box = lf_tiling_get(&job->tiling, slots, box_of_turn(job, turn));
        int64_t place = box.at.of[LF_PLACE_ALONG];
        uintptr_t from = (uintptr_t)job->input + (uintptr_t)(box.at.of[LF_INPUT] * ITEM_SIZE);
        uintptr_t to = (uintptr_t)job->output + (uintptr_t)(box.at.of[LF_OUTPUT] * ITEM_SIZE);
        if (short_by > 0) {
            int64_t left = LF_MAXIMUM(count - job->trimmed - place, 0);
            box.slots &= lf_slots_before(left, lf_thread_index(), BLOCK, LF_DIFFERENCE_EACH);
            from += (uintptr_t)(short_by * job->input_shift);
            to += (uintptr_t)(short_by * job->output_shift);
        }
        uint32_t paired = place > 0 || job->trimmed ? box.slots : box.slots & inner;
        uintptr_t beside = from + (uintptr_t)job->neighbour;
        item items[LF_DIFFERENCE_EACH], neighbours[LF_DIFFERENCE_EACH];
        LF_UNROLL
        for (uint32_t i = 0; i < LF_DIFFERENCE_EACH; i++) {
            items[i] = box.slots >> i & 1 ? *item_of_slot(from, offsets[i][LF_INPUT]) : 0;
            neighbours[i] = paired >> i & 1 ? *item_of_slot(beside, offsets[i][LF_INPUT]) : 0;
        }
        LF_FOR_SUBTRACTION(ITEM_SIZE, job->type, subtract_items, items, neighbours, paired);
        if (job->in_place)
            lf_block_barrier();
        turn = pass_turn(job, turn, place, drawn);
        LF_UNROLL
        for (uint32_t i = 0; i < LF_DIFFERENCE_EACH; i++)
            if (box.slots >> i & 1)
                *item_of_slot(to, offsets[i][LF_OUTPUT]) = items[i];
    }
}
