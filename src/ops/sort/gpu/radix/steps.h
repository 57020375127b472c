/* The second kernel: every step of the schedule, in one launch.
 *
 * Blocks draw tickets, which number the tiles of the first step, then those of the next, and so on.
 * A block waits only for earlier tickets, and blocks that run hold those, so the grid need not be
 * resident. One that draws a ticket of a later step adds its tiles to the progress, and waits until
 * that counts all tiles of the steps before. */
#pragma once

#include "ops/sort/gpu/radix/pass.h"

LF_DEVICE void report_tiles(const lf_radix_arguments *job) {
    const block_state *own = state();
    if (own->abandoned)
        lf_device_or(&job->control->abandoned, 1);
    lf_device_release(&job->control->progress,
                      own->done | (uint64_t)(own->abandoned | own->disordered) << 32);
}

LF_DEVICE bool was_abandoned(const lf_radix_arguments *job, uint64_t progress) {
    return progress >> 32 && lf_device_load32(&job->control->abandoned);
}

/* Returns whether the step is to be taken. The second round's tickets are drawn before that is
 * known. */
LF_DEVICE bool await_step(const lf_radix_arguments *job, uint32_t begin) {
    const lf_radix_schedule *schedule = &state()->schedule;
    uint64_t untroubled_end = first_ticket(schedule, schedule->first.steps);
    patience spent = {};
    do {
        uint64_t progress = lf_device_acquire(&job->control->progress);
        if (progress == untroubled_end || was_abandoned(job, progress))
            return false;
        if ((uint32_t)progress >= begin)
            return true;
    } while (wait_longer(job, &spent));
    return false;
}

LF_DEVICE bool enter_step(const lf_radix_arguments *job, uint32_t ticket) {
    block_state *own = state();
    const lf_radix_schedule *schedule = &own->schedule;
    if (own->done > 0)
        report_tiles(job);
    own->done = 0;
    if (ticket >= first_ticket(schedule, schedule->first.steps + schedule->second.steps))
        return false;
    uint32_t number = own->step.number;
    while (ticket >= first_ticket(schedule, number + 1))
        number++;
    own->step = describe_step(job, schedule, number);
    return number == 0 || await_step(job, own->step.begin);
}

/* The first thread's part in going on to a tile. Returns whether there is one. */
LF_DEVICE bool enter_tile(const lf_radix_arguments *job, uint32_t ticket) {
    block_state *own = state();
    if (ticket >= own->step.end && !enter_step(job, ticket))
        return false;
    uint32_t number = ticket - own->step.begin, items = job->each * THREADS;
    int64_t first = (int64_t)number * (items - (own->step.mends ? own->schedule.slack : 0));
    bool arrived = own->done++ == 0 || (number ^ own->tile.number) >> job->stretch;
    own->tile =
        (tile){first, number, (uint32_t)LF_MINIMUM(own->schedule.count - first, items), arrived};
    return true;
}

LF_DEVICE uint32_t draw_ticket(const lf_radix_arguments *job) {
    return this_thread() == 0 ? lf_device_add(&job->control->tickets, 1) : 0;
}

LF_KERNEL(radix_steps, THREADS, lf_radix_arguments) {
    const lf_radix_arguments *job = &arguments;
    block_state *own = state();
    clear_row();
    lf_await_earlier_kernels();
    if (lf_is_sorted_already(job))
        return;
    uint32_t ticket = draw_ticket(job);
    if (this_thread() == 0) {
        own->schedule = job->control->schedule;
        own->step.number = own->step.end = own->done = own->overhangs[0] = own->overhangs[1] = 0;
        own->disordered = own->abandoned = false;
    }
    while (true) {
        if (this_thread() == 0)
            own->stopped = !enter_tile(job, ticket);
        lf_block_barrier();
        if (own->stopped)
            return;
        if (MENDS && own->step.mends)
            trim_tile(job);
        arrange_tile(job);
        lf_block_barrier();
        write_out(job, own->tile);
        ticket = draw_ticket(job); /* no sooner, or later tiles would wait for this writing */
        lf_block_barrier();
    }
}
