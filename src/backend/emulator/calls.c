/* What kernels call: the vendor layer's functions, with their preconditions checked. */
#include "backend/emulator/machine.h"

#include <stdlib.h>
#include <string.h>

/* A loop that polls with no lf_pause must not keep the other threads from running. */
enum { LOADS_PER_PAUSE = 256 };

uint32_t lf_emulator_thread_rank(void) { return current->index; }
uint32_t lf_emulator_thread_coordinate(int axis) { return current->coordinates[axis]; }
uint32_t lf_emulator_block_coordinate(int axis) { return current->block->coordinates[axis]; }
uint32_t lf_emulator_block_count(int axis) { return machine->grid[axis]; }
uint64_t lf_emulator_clock_ns(void) { return machine->clock_ns; }

void lf_emulator_note_call(const char *call, lf_group group) {
    lf_group block = machine->kernel->block;
    current->call = call;
    if (LF_IS_WARP(group)) {
        if ((current->index | (LF_THREADS(group) - 1)) >= machine->threads)
            lf_emulator_fail("is in a warp of %u lanes that the block's %u threads do not fill",
                             LF_THREADS(group), machine->threads);
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        if (LF_EXTENT(group, axis) != LF_EXTENT(block, axis))
            lf_emulator_fail("names a block of %u threads along %c, but the kernel's has %u",
                             LF_EXTENT(group, axis), 'x' + axis, LF_EXTENT(block, axis));
}

static bool same_site(const char *one, const char *other) {
    return one == other || strcmp(one, other) == 0;
}

void lf_emulator_barrier(const char *site) {
    gpu_block *block = current->block;
    if (block->barrier_count > 0 && !same_site(site, block->barrier_site))
        lf_emulator_fail("is at a divergent barrier: it waits at %s, and others at %s", site,
                         block->barrier_site);
    block->barrier_site = site;
    current->state = AT_BARRIER;
    if (++block->barrier_count < machine->threads)
        return wait_for_turn();
    block->barrier_count = 0;
    block->met = ++machine->now;
    for (uint32_t i = 0; i < machine->threads; i++)
        if (i != current->index)
            make_ready(&block->threads[i]);
    yield_block();
}

/* `present` of the warp's lanes exist. */
static void complete_warp_call(lf_emulator_exchange exchange, gpu_thread *lanes, uint32_t present) {
    uint64_t votes = 0, poison = current->block->shared.poison * 0x01010101ULL;
    for (uint32_t i = 0; i < present; i++) {
        if (!same_site(lanes[i].site, current->site))
            lf_emulator_fail("is in a divergent warp call: it is at %s, and thread %u at %s",
                             current->site, lanes[i].index, lanes[i].site);
        votes |= (uint64_t)(lanes[i].word != 0) << i;
    }
    machine->now += exchange == LF_EMULATOR_BARRIER;
    for (gpu_thread *lane = lanes; lane < lanes + present; lane++) {
        lane->result = exchange == LF_EMULATOR_BALLOT ? votes
                       : lane->source < present       ? lanes[lane->source].word
                                                      : poison;
        for (int level = 0; exchange == LF_EMULATOR_BARRIER && 1U << level <= lane->width; level++)
            lane->met[level] = machine->now;
        make_ready(lane);
    }
}

static uint32_t source_lane(lf_emulator_exchange exchange, uint32_t given, uint32_t width) {
    uint32_t own = current->index & (width - 1);
    switch (exchange) {
    case LF_EMULATOR_SHUFFLE_XOR: return (own ^ given) & (width - 1);
    case LF_EMULATOR_SHUFFLE_UP: return own >= given ? own - given : own;
    case LF_EMULATOR_SHUFFLE_DOWN: return given < width - own ? own + given : own;
    default: return given & (width - 1);
    }
}

uint64_t lf_emulator_warp(lf_emulator_exchange exchange, uint32_t word, uint32_t lane,
                          uint32_t width, const char *site) {
    gpu_thread *self = current;
    if (width == 0 || width > machine->kernel->wave_size || (width & (width - 1)) != 0)
        lf_emulator_fail("asks at %s for a warp of %u lanes", site, width);
    self->state = IN_WARP_CALL;
    self->site = site;
    self->word = word;
    self->source = source_lane(exchange, lane, width);
    self->width = width;
    uint32_t first = self->index & -width;
    uint32_t present = machine->threads - first < width ? machine->threads - first : width;
    uint8_t *count =
        &self->block->warp_counts[(MOST_THREADS + self->index) >> __builtin_ctz(width)];
    if (++*count == present) {
        *count = 0;
        complete_warp_call(exchange, &self->block->threads[first], present);
    }
    wait_for_turn();
    return self->result;
}

/* A real copy may land at any time, so until the wait its target holds neither old nor new. */
void lf_emulator_copy_async(void *shared, const void *global) {
    gpu_thread *self = current;
    shared_check("lf_copy_async", shared, COPY_BYTES);
    if (((uintptr_t)shared | (uintptr_t)global) % COPY_BYTES != 0)
        lf_emulator_fail("gives lf_copy_async %p and %p, which are not both aligned to %d bytes",
                         shared, global, COPY_BYTES);
    if (self->copy_count == self->copy_capacity) {
        uint32_t capacity = 2 * self->copy_capacity + 16;
        pending_copy *copies = realloc(self->copies, capacity * sizeof *copies);
        if (!copies)
            lf_emulator_fail("has more pending copies than the host has memory for");
        self->copies = copies;
        self->copy_capacity = capacity;
    }
    self->copies[self->copy_count++] = (pending_copy){shared, global};
    memset(shared, self->block->shared.poison, COPY_BYTES);
}

void lf_emulator_copy_wait(void) {
    for (uint32_t i = 0; i < current->copy_count; i++)
        memcpy(current->copies[i].to, current->copies[i].from, COPY_BYTES);
    current->copy_count = 0;
}

uint32_t lf_emulator_shared_add(uint32_t *counter, uint32_t amount) {
    shared_check("lf_shared_add", counter, sizeof *counter);
    make_ready(current);
    wait_for_turn();
    shared_note(counter, sizeof *counter, ADDS);
    uint32_t old = *counter;
    *counter += amount;
    return old;
}

void lf_emulator_pause(const char *site) {
    current->state = PAUSED;
    current->site = site;
    current->block->paused_count++;
    wait_for_turn();
}

void lf_emulator_before_load(void) {
    if (++current->loads % LOADS_PER_PAUSE == 0)
        lf_emulator_pause("lf_device_load");
    else
        yield_block();
}

void lf_emulator_before_store(void) {
    yield_block();
    note_progress();
}
