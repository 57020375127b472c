/* The second kernel: every step of the schedule, in one launch.
 *
 * Blocks draw tickets, which number the tiles of the first step, then those of the next, and so on.
 * A block waits only for earlier tickets, and blocks that run hold those, so the grid need not be
 * resident. One that draws a ticket of a later step adds its tiles to the progress, and waits until
 * that counts all tiles of the steps before. */
#pragma once

#include "ops/sort/gpu/radix/mend.h"
#include "ops/sort/gpu/radix/pass.h"

LF_DEVICE void report_tiles(const lf_radix_arguments *job, uint32_t done) {
    uint64_t report = done;
    LF_UNROLL
    for (uint32_t trouble = 0; trouble < LF_TROUBLES; trouble++) {
        if (state()->troubles[trouble]) {
            lf_device_store32(&job->control->troubles[trouble], 1);
            report |= 1ULL << 32;
        }
    }
    lf_device_release(&job->control->progress, report);
}

LF_DEVICE bool had_trouble(const lf_radix_arguments *job, uint64_t progress,
                           lf_radix_trouble trouble) {
    return progress >> 32 && lf_device_load32(&job->control->troubles[trouble]);
}

/* The first thread's part in going on to a step. */
LF_DEVICE void enter_step(const lf_radix_arguments *job, uint32_t number) {
    const lf_radix_schedule *schedule = &state()->schedule;
    step *next = &state()->step;
    *next = describe_step(job, schedule, number);
    uint64_t progress = 0, untroubled_end = schedule->first.steps * schedule->tiles;
    bool stops = number >= schedule->first.steps + schedule->second.steps;
    patience spent = {};
    while (number > 0 && !stops) {
        progress = lf_device_acquire(&job->control->progress);
        stops = progress == untroubled_end || had_trouble(job, progress, LF_TROUBLE_DEADLINE);
        if (stops || (uint32_t)progress >= number * schedule->tiles)
            break;
        stops = !wait_longer(job, &spent);
    }
    if (stops)
        next->kind = STEP_STOP;
    else if (next->kind == STEP_MEND && had_trouble(job, progress, LF_TROUBLE_HASTE))
        next->kind = STEP_COPY; /* its runs may be scattered */
}

LF_DEVICE uint32_t draw_ticket(const lf_radix_arguments *job) {
    return this_thread() == 0 ? lf_device_add(&job->control->tickets, 1) : 0;
}

/* Returns the next ticket in the first thread. */
LF_DEVICE uint32_t take_tile(const lf_radix_arguments *job, uint32_t number, bool arrived) {
    tile part = {number, .first = (int64_t)number * (job->each * THREADS)};
    part.valid = (uint32_t)LF_MINIMUM(state()->schedule.count - part.first, job->each * THREADS);
    step_kind kind = state()->step.kind;
    if (kind == STEP_PASS)
        arrange_tile(job, part, arrived);
    else if (KEY_BYTES >= 4 && kind == STEP_MEND)
        stage_numbers(job, part);
    lf_block_barrier();
    uint32_t ticket = draw_ticket(job);
    if (kind == STEP_PASS)
        write_out(job, part);
    else
        move_tile(job, part, kind == STEP_MEND);
    return ticket;
}

LF_KERNEL(radix_steps, THREADS, lf_radix_arguments) {
    const lf_radix_arguments *job = &arguments;
    block_state *own = state();
    clear_row();
    lf_await_earlier_kernels();
    uint32_t ticket = draw_ticket(job), done = 0, begin = 0, end = 0, stretch = 0;
    if (this_thread() == 0) {
        own->schedule = job->control->schedule;
        __builtin_memset(own->troubles, 0, sizeof own->troubles);
    }
    while (true) {
        if (this_thread() == 0)
            own->ticket = ticket;
        lf_block_barrier();
        ticket = own->ticket;
        uint32_t tiles = own->schedule.tiles;
        if (tiles == 0)
            return;
        if (ticket >= end) {
            begin = ticket - ticket % tiles;
            end = begin + tiles;
            if (this_thread() == 0 && done > 0)
                report_tiles(job, done);
            if (this_thread() == 0)
                enter_step(job, ticket / tiles);
            lf_block_barrier();
            if (own->step.kind == STEP_STOP)
                return;
            done = 0;
            stretch = UINT32_MAX;
        }
        uint32_t number = ticket - begin;
        ticket = take_tile(job, number, number >> job->stretch != stretch);
        stretch = number >> job->stretch;
        done++;
    }
}
