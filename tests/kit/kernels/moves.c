/* Loads, stores and exchanges. */
#include "frame.h"

typedef LF_STORAGE(LF_EXCHANGE_BYTES(GROUP, EACH, item)) item_storage;
typedef LF_STORAGE(LF_EXCHANGE_BYTES(GROUP, EACH, other)) other_storage;

#ifdef SLICED
static_assert(sizeof(item_storage) < LF_WAVE_SIZE * EACH * sizeof(item) + 16, "one wave's share");
#endif

LF_DEVICE void move_tile(work self, uint32_t form, item_storage *storage) {
    item items[EACH], *memory = AREA(item, OTHERS) + self.task->given;
    READ(items, ITEMS);
    if (form & STORES && form & TRANSPOSED)
        lf_group_store_transposed(GROUP, items, memory, COUNT, storage);
    else if (form & STORES)
        lf_group_store(GROUP, (lf_arrangement)FROM(form), items, memory, COUNT);
    else if (form & TRANSPOSED)
        lf_group_load_transposed(GROUP, items, (const item *)memory, COUNT, storage);
    else
        lf_group_load(GROUP, (lf_arrangement)FROM(form), items, (const item *)memory, COUNT);
    WRITE(items, ITEMS);
}

LF_DEVICE void exchange_in_place(work self, uint32_t form, item_storage *storage) {
    lf_arrangement from = (lf_arrangement)FROM(form), to = (lf_arrangement)TO(form);
    item items[EACH];
    int32_t ranks[EACH];
    uint8_t flags[EACH];
    READ(items, ITEMS);
    READ(ranks, NUMBERS);
    READ(flags, EXTRAS);
    if (form & FLAGGED)
        lf_group_scatter_flagged(GROUP, to, items, items, ranks, flags, storage);
    else if (form & GUARDED)
        lf_group_scatter_guarded(GROUP, to, items, items, ranks, storage);
    else if (form & SCATTER)
        lf_group_scatter(GROUP, to, items, items, ranks, storage);
    else if (form & GATHER)
        lf_group_gather(GROUP, from, items, items, ranks, storage);
    else
        lf_group_exchange(GROUP, from, to, items, items, storage);
    WRITE(items, ITEMS);
}

LF_DEVICE void exchange_apart(work self, uint32_t form, other_storage *storage) {
    item items[EACH];
    other output[EACH];
    int32_t ranks[EACH];
    READ(items, ITEMS);
    READ(ranks, NUMBERS);
    if (form & SCATTER)
        lf_group_scatter_guarded(GROUP, LF_BLOCKED, items, output, ranks, storage);
    else if (form & GATHER)
        lf_group_gather(GROUP, LF_BLOCKED, items, output, ranks, storage);
    else
        lf_group_exchange(GROUP, LF_STRIPED, LF_BLOCKED, items, output, storage);
    WRITE(items, ITEMS);
    WRITE(output, OTHERS);
}

LF_KERNEL(move, BLOCK, job) {
    OWN_SHARED(item_storage, storage);
#define CALL(form) move_tile(self, form, storage)
    RUN_TASKS(MOVE_FORMS)
#undef CALL
}

LF_KERNEL(exchange, BLOCK, job) {
    OWN_SHARED(item_storage, storage);
#define CALL(form) exchange_in_place(self, form, storage)
    RUN_TASKS(EXCHANGE_FORMS)
#undef CALL
}

LF_KERNEL(convert, BLOCK, job) {
    OWN_SHARED(other_storage, storage);
#define CALL(form) exchange_apart(self, form, storage)
    RUN_TASKS(CONVERT_FORMS)
#undef CALL
}
