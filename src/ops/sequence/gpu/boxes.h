/* The order in which the blocks of a difference take its boxes.
 *
 * In place, the items at one end of a box are the neighbours of the next box's. So blocks draw the
 * boxes in order, and store a box only once that next one has been loaded. It was drawn earlier,
 * and waits for nothing until then. */
#pragma once

#include "ops/sequence/gpu/item.h"

#include <lanefold/kernel/deadline.h>
#include <lanefold/kernel/vendor/relay.h>

/* The last draw of all resets the counter. */
LF_DEVICE void draw_turn(const lf_difference_job *job, uint32_t *drawn) {
    *drawn = lf_device_add(job->tickets, 1);
    if (*drawn == job->tiling.boxes + lf_block_count(0) - 1)
        lf_device_add(job->tickets, ~*drawn);
}

/* A turn is a box's place in the order; it may be past the last. */
LF_DEVICE uint32_t first_turn(const lf_difference_job *job, uint32_t *drawn) {
    if (!job->tickets)
        return lf_block_index();
    if (lf_thread_index() == 0)
        draw_turn(job, drawn);
    lf_block_barrier();
    return *drawn;
}

LF_DEVICE uint32_t box_of_turn(const lf_difference_job *job, uint32_t turn) {
    return job->backwards ? job->tiling.boxes - 1 - turn : turn;
}

LF_DEVICE void await_reader(const lf_difference_job *job, uint64_t *loaded) {
    uint64_t deadline = 0;
    for (uint32_t tries = 1; !lf_device_acquire(loaded); tries++) {
        lf_pause();
        if (tries % LF_TRIES_BETWEEN_CLOCKS == 0 && lf_is_past(&deadline, LF_DEADLINE_SECONDS)) {
            lf_host_store(job->fault, lf_fault_word(LF_FAULT_DEADLINE, lf_block_index()));
            break;
        }
    }
    lf_device_store(loaded, 0);
}

/* Comes between a box's loads, with a barrier after them if it is in place, and its stores, and
 * gives the next turn. `place` is the box's along the axis. */
LF_DEVICE uint32_t pass_turn(const lf_difference_job *job, uint32_t turn, int64_t place,
                             uint32_t *drawn) {

    if (!job->tickets)
        return turn + lf_block_count(0);
    bool follows = place > 0, is_followed = place + job->extent < job->length;
    if (lf_thread_index() == 0 && (job->backwards ? follows : is_followed))
        lf_device_release(&job->loaded[turn + 1], 1);
    if (lf_thread_index() == BLOCK / 4 && (job->backwards ? is_followed : follows))
        await_reader(job, &job->loaded[turn]);
    if (lf_thread_index() == BLOCK / 2)
        draw_turn(job, drawn);
    lf_block_barrier();
    return *drawn;
}
