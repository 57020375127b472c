#include "backend/emulator/shared.h"

#include "backend/emulator/fence.h"
#include "backend/emulator/machine.h"
#include "backend/emulator/sanitizer.h"

#include <string.h>

/* The launch's memory lies against one fence or the other, so that a stray access faults as it
 * would on a GPU. Variables lie in the middle, with gaps that AddressSanitizer watches. */
enum {
    VARIABLE_BYTES = 48 << 10,
    GAP_BYTES = 128,
    ARENA_BYTES = 2 * MOST_SHARED_BYTES + (128 << 10),
};

thread_local int32_t lf_emulator_shared_bytes;

/* Accesses of one kind that no barrier is known to separate. They all came from the aligned
 * 2^level threads around `thread`, which made the latest. */
typedef struct access {
    uint64_t time : 48, thread : 12, level : 4;
} access;

typedef struct byte_history {
    access latest[ACCESS_KINDS];
} byte_history;

static void place(shared_memory *self, shared_range range) {
    self->ranges[self->count++] = range;
    sanitizer_allow(range.start, range.bytes);
    memset(range.start, self->poison, range.bytes);
}

bool shared_start(shared_memory *self, size_t launch_bytes) {
    /* As floats: NaN, huge, and huge and negative. No one value shows under every operator. */
    static const unsigned char poisons[] = {0xFF, 0x7B, 0xFB};
    if (!self->arena)
        self->arena = fenced_allocate(ARENA_BYTES);
    if (!self->history)
        self->history = fenced_allocate(ARENA_BYTES * sizeof *self->history);
    if (!self->arena || !self->history)
        return false;
    if (self->count == 0)
        sanitizer_forbid(self->arena, ARENA_BYTES);
    for (; self->count > 0; self->count--)
        sanitizer_forbid(self->ranges[self->count - 1].start, self->ranges[self->count - 1].bytes);
    size_t offset = random_below(2) * ((ARENA_BYTES - launch_bytes) & -(size_t)COPY_BYTES);
    self->poison = poisons[random_below(sizeof poisons)];
    place(self, (shared_range){nullptr, self->arena + offset, launch_bytes});
    return true;
}

void shared_destroy(shared_memory *self) {
    fenced_free(self->arena, ARENA_BYTES);
    fenced_free(self->history, ARENA_BYTES * sizeof *self->history);
}

void *lf_emulator_shared_memory(void) { return current->block->shared.ranges[0].start; }

void *lf_emulator_shared_variable(const void *key, size_t bytes) {
    shared_memory *self = &current->block->shared;
    size_t total = bytes, offset = MOST_SHARED_BYTES + GAP_BYTES;
    for (int i = 1; i < self->count; i++) {
        if (self->ranges[i].key == key)
            return self->ranges[i].start;
        total += self->ranges[i].bytes;
        offset += (self->ranges[i].bytes / GAP_BYTES + 2) * GAP_BYTES;
    }
    if (total > VARIABLE_BYTES || self->count > MOST_SHARED_VARIABLES)
        lf_emulator_fail("declares %zu bytes in %d shared variables, past %d or %d", total,
                         self->count, VARIABLE_BYTES, MOST_SHARED_VARIABLES);
    int32_t limit = lf_emulator_shared_bytes ? lf_emulator_shared_bytes
                                             : shared_limit(machine->kernel->wave_size);
    if (total + self->ranges[0].bytes > (size_t)limit)
        lf_emulator_fail("declares %zu bytes of shared memory beside the launch's %zu, and a block "
                         "has %d",
                         total, self->ranges[0].bytes, limit);
    place(self, (shared_range){key, self->arena + offset, bytes});
    return self->arena + offset;
}

static size_t offset_in_range(const char *call, const void *address, size_t bytes) {
    const shared_memory *self = &current->block->shared;
    for (const shared_range *range = self->ranges; range < self->ranges + self->count; range++) {
        size_t offset = (uintptr_t)address - (uintptr_t)range->start;
        if (offset <= range->bytes && bytes <= range->bytes - offset)
            return offset;
    }
    lf_emulator_fail("gives %s %zu bytes at %p, outside its shared memory; the launch's is %zu "
                     "bytes at %p",
                     call, bytes, address, self->ranges[0].bytes, self->ranges[0].start);
}

void shared_check(const char *call, const void *address, size_t bytes) {
    offset_in_range(call, address, bytes);
}

static uint32_t level_with(access earlier) {
    uint32_t level = 32 - (uint32_t)__builtin_clzg(current->index ^ (uint32_t)earlier.thread, 32);
    return level > earlier.level ? level : (uint32_t)earlier.level;
}

static bool is_ordered(access earlier) {
    uint32_t level = level_with(earlier);
    return earlier.time < current->block->met || level == 0 ||
           (level < WARP_LEVELS && earlier.time < current->met[level]);
}

void shared_note(const void *address, size_t bytes, access_kind kind) {
    static const char *const present[] = {"writes", "reads", "adds to"};
    static const char *const past[] = {"wrote", "read", "added to"};
    const shared_memory *self = &current->block->shared;
    size_t offset = offset_in_range("a primitive", address, bytes);
    byte_history *history = self->history + ((const unsigned char *)address - self->arena);
    for (size_t at = 0; at < bytes; at++) {
        access *latest = history[at].latest;
        for (access_kind other = 0; other < ACCESS_KINDS; other++)
            if ((other != kind || kind == WRITES) && !is_ordered(latest[other]))
                lf_emulator_fail("%s byte %zu of some shared memory, which %s %u %s with no "
                                 "barrier since",
                                 present[kind], offset + at,
                                 latest[other].level ? "others and thread" : "thread",
                                 (uint32_t)latest[other].thread, past[other]);
        uint32_t level = is_ordered(latest[kind]) ? 0 : level_with(latest[kind]);
        latest[kind] = (access){machine->now & ~0ULL >> 16, current->index & 4095, level & 15};
    }
}

void lf_emulator_note_access(const void *shared, size_t bytes, bool writes) {
    shared_note(shared, bytes, writes ? WRITES : READS);
}
