/* Which thread of which block runs next, and noticing when none ever can. Threads of a block hand
 * over to each other directly; the host's own stack chooses between blocks. */
#include "backend/emulator/machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    IDLE_ROUNDS_IN_DEADLOCK = 2000,
    ROUND_NS = 1000,
};

void fail_launch(const char *format, ...) {
    const lf_emulator_kernel *kernel = machine->kernel;
    char cause[sizeof machine->failure];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    snprintf(machine->failure, sizeof machine->failure, "kernel %s%s%s at wave size %u: %s",
             kernel->module, *kernel->module ? "/" : "", kernel->name, kernel->wave_size, cause);
    machine->failed = true;
}

void lf_emulator_fail(const char *format, ...) {
    char cause[sizeof machine->failure];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    fail_launch("thread %u of block %u %s%s%s", current->index, current->block->index, cause,
                current->call ? "; its latest call is " : "", current->call ? current->call : "");
    fiber_switch(&current->fiber, &machine->host);
    __builtin_unreachable();
}

void note_progress(void) {
    for (int i = 0; i < RESIDENT_BLOCKS; i++)
        machine->blocks[i].idle_rounds = 0;
}

static gpu_thread *take_ready(gpu_block *block) {
    uint16_t *chosen = &block->ready[random_below(block->ready_count)];
    gpu_thread *thread = &block->threads[*chosen];
    *chosen = block->ready[--block->ready_count];
    return thread;
}

void wait_for_turn(void) {
    gpu_thread *self = current;
    if (self->block->ready_count == 0) {
        fiber_switch(&self->fiber, &machine->host);
        return;
    }
    current = take_ready(self->block);
    if (current != self)
        fiber_switch(&self->fiber, &current->fiber);
}

void yield_block(void) {
    make_ready(current);
    fiber_switch(&current->fiber, &machine->host);
}

static void run_thread(void) {
    fiber_enter(&current->fiber);
    machine->kernel->run(machine->arguments);
    current->state = RETURNED;
    current->block->running--;
    wait_for_turn();
}

static void split_index(uint32_t index, uint32_t x, uint32_t y, uint32_t *coordinates) {
    coordinates[0] = index % x;
    coordinates[1] = index / x % y;
    coordinates[2] = index / x / y;
}

static void start_block(gpu_block *block, uint32_t index) {
    lf_group shape = machine->kernel->block;
    if (!shared_start(&block->shared, machine->shared_bytes))
        return fail_launch("no host memory for its shared memory");
    block->index = index;
    split_index(index, machine->grid[0], machine->grid[1], block->coordinates);
    block->met = ++machine->now;
    block->running = machine->threads;
    block->ready_count = block->paused_count = block->barrier_count = 0;
    memset(block->warp_counts, 0, sizeof block->warp_counts);
    for (uint32_t i = 0; i < block->running; i++) {
        gpu_thread *thread = &block->threads[i];
        if (!thread->fiber.stack && !fiber_create(&thread->fiber))
            return fail_launch("no host memory for the stacks of its threads");
        fiber_reset(&thread->fiber, run_thread);
        thread->block = block;
        thread->index = i;
        split_index(i, LF_EXTENT_X(shape), LF_EXTENT_Y(shape), thread->coordinates);
        thread->call = nullptr;
        thread->loads = thread->copy_count = 0;
        make_ready(thread);
    }
    note_progress();
}

static const gpu_thread *first_in(const gpu_block *block, thread_state state) {
    for (uint32_t i = 0; i < machine->threads; i++)
        if (block->threads[i].state == state)
            return &block->threads[i];
    return nullptr;
}

/* Every thread has returned, or waits for threads of its own block that will never come. */
static void report_stuck(const gpu_block *block) {
    const gpu_thread *waiting = first_in(block, IN_WARP_CALL);
    if (!waiting)
        return fail_launch("divergent barrier: %u threads of block %u wait at %s, but thread %u "
                           "has returned",
                           block->barrier_count, block->index, block->barrier_site,
                           first_in(block, RETURNED)->index);
    fail_launch("deadlock: thread %u of block %u waits at %s for the rest of its %u lanes; %u "
                "threads are at a barrier and %u have returned",
                waiting->index, block->index, waiting->site, waiting->width, block->barrier_count,
                machine->threads - block->running);
}

static bool all_blocks_idle(void) {
    for (int i = 0; i < RESIDENT_BLOCKS; i++)
        if (machine->blocks[i].running && machine->blocks[i].idle_rounds < IDLE_ROUNDS_IN_DEADLOCK)
            return false;
    return true;
}

/* Paused threads go on only when the rest of their block can do nothing. */
static void wake_paused(gpu_block *block) {
    block->idle_rounds++;
    machine->clock_ns += ROUND_NS;
    if (all_blocks_idle()) {
        const gpu_thread *waiting = first_in(block, PAUSED);
        return fail_launch("deadlock: every resident block waits for another, as thread %u of "
                           "block %u does at %s; blocks need not start in order",
                           waiting->index, block->index, waiting->site);
    }
    for (uint32_t i = 0; i < machine->threads; i++)
        if (block->threads[i].state == PAUSED)
            make_ready(&block->threads[i]);
    block->paused_count = 0;
}

static void give_turn(gpu_block *block) {
    current = take_ready(block);
    fiber_switch(&machine->host, &current->fiber);
    if (machine->failed || block->ready_count > 0)
        return;
    if (block->running == 0)
        note_progress();
    else if (block->paused_count > 0)
        wake_paused(block);
    else
        report_stuck(block);
}

/* A step that visits each of `count` indices once. */
static uint32_t random_step(uint32_t count) {
    for (;;) {
        uint32_t step = random_below(count) + 1, divisor = step;
        for (uint32_t other = count; other;) {
            uint32_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
        if (divisor == 1)
            return step;
    }
}

void run_grid(uint32_t blocks) {
    uint32_t step = random_step(blocks), index = random_below(blocks), started = 0, finished = 0;
    while (finished < blocks && !machine->failed) {
        gpu_block *block = &machine->blocks[random_below(RESIDENT_BLOCKS)];
        if (block->running) {
            give_turn(block);
            finished += block->running == 0;
        } else if (started < blocks) {
            start_block(block, index);
            index = (uint32_t)(((uint64_t)index + step) % blocks);
            started++;
        }
    }
    for (int i = 0; i < RESIDENT_BLOCKS; i++)
        machine->blocks[i].running = 0;
}
