#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { SPARE_ITEMS = 8, AREA_ALIGNMENT = 64 };

/* The tasks of one launch, and three copies of their areas. */
typedef struct batch {
    const built_shape *shape;
    uint32_t threads, wave, area_bytes;
    size_t count, bytes;
    task *tasks;
    uint8_t *before, *expected, *actual;
    generator random;
} batch;

uint32_t position_of(tile self, uint32_t arrangement, uint32_t index) {
    uint32_t rank = index / self.each, slot = index % self.each;
    if (arrangement == 0)
        return index;
    uint32_t width = arrangement == FROM_STRIPES ? self.threads : self.wave;
    uint32_t first = rank / width * width;
    return first * self.each + slot * LF_MINIMUM(width, self.threads - first) + rank - first;
}

static int compare_by_key(const void *one, const void *other, void *keys) {
    uint32_t a = *(const uint32_t *)one, b = *(const uint32_t *)other;
    uint64_t key_a = ((const uint64_t *)keys)[a], key_b = ((const uint64_t *)keys)[b];
    return key_a != key_b ? (key_a > key_b) - (key_a < key_b) : (a > b) - (a < b);
}

void order_by(const uint64_t *keys, uint32_t count, uint32_t *order) {
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_by_key, (void *)keys);
}

void mark_real(tile self, area which, uint32_t real) {
    for (uint32_t i = 0; i < self.length; i++)
        *item_in(self, which, i) =
            (uint8_t)(i < real ? draw(self, 1, MOST_REAL) : draw(self, MOST_REAL + 1, 256));
}

static tile tile_of(batch *all, size_t number, uint8_t *areas) {
    task *own = &all->tasks[number];
    uint32_t each = own->form & SINGLE ? 1 : all->shape->each, length = all->threads * each;
    int64_t count = own->form & WHOLE ? length : LF_MINIMUM(LF_MAXIMUM(own->count, 0), length);
    tile self = {own,
                 own->form,
                 all->threads,
                 each,
                 all->wave,
                 all->shape->bits,
                 length,
                 (uint32_t)count,
                 all->shape->item,
                 all->shape->other,
                 .random = &all->random,
                 .number = number,
                 .is_warp = all->shape->warp != 0,
                 .is_sliced = all->shape->is_sliced};
    for (area which = 0; which < AREAS; which++) {
        size_t start = (number * AREAS + which) * all->area_bytes;
        self.areas[which] = areas + start;
        self.before[which] = all->before + start;
        self.actual[which] = all->actual + start;
    }
    return self;
}

static int64_t choose_count(tile self, size_t turn) {
    const int64_t counts[TASKS_PER_FORM] = {self.length,
                                            draw(self, 1, self.length),
                                            0,
                                            1,
                                            self.length - 1,
                                            one_in(self.random, 2) ? -1 : 5 - (1LL << 32),
                                            one_in(self.random, 2) ? self.length + 1 : 1LL << 32,
                                            draw(self, 1, self.threads) * self.each,
                                            random_magnitude(self.random, self.length)};
    return counts[turn % TASKS_PER_FORM];
}

static void prepare_batch(batch *all, kit_check check) {
    all->tasks = host_memory(all->count * sizeof(task));
    all->before = host_memory(3 * all->bytes);
    all->expected = all->before + all->bytes;
    all->actual = all->expected + all->bytes;
    for (size_t at = 0; at < all->bytes; at += sizeof(uint64_t))
        *(uint64_t *)(all->before + at) = random_bits(&all->random);
    for (size_t number = 0; number < all->count; number++) {
        all->tasks[number].form = check.forms[number / TASKS_PER_FORM % check.form_count];
        all->tasks[number].count = choose_count(tile_of(all, number, all->before), number);
        check.prepare(tile_of(all, number, all->before));
    }
    memcpy(all->expected, all->before, all->bytes);
}

static bool run_batch(batch *all, const char *kernel, size_t blocks) {
    size_t task_bytes = all->count * sizeof(task);
    char *memory;
    succeed(lf_allocate(context, all->bytes + task_bytes, (void **)&memory));
    job arguments = {(task *)(memory + all->bytes), memory, all->area_bytes};
    succeed(lf_copy(context, arguments.areas, all->before, all->bytes));
    succeed(lf_copy(context, arguments.tasks, all->tasks, task_bytes));
    bool ran =
        lf_module_launch(context, all->shape->module, kernel, (lf_blocks){(int64_t)blocks, 1, 1}, 0,
                         &arguments, sizeof arguments) == LF_OK &&
        lf_copy(context, all->actual, arguments.areas, all->bytes) == LF_OK &&
        lf_copy(context, all->tasks, arguments.tasks, task_bytes) == LF_OK &&
        lf_synchronize(context) == LF_OK;
    if (!ran)
        print_error("%s: %s\n", all->shape->name, lf_last_error());
    lf_free(context, memory);
    return ran;
}

static bool is_right(const batch *all, tile self, const char *kernel) {
    static const char *const names[] = {"ITEMS", "OTHERS", "NUMBERS", "EXTRAS"};
    char fault[80] = "an operator met what is no item";
    bool right = !self.task->fault;
    for (area which = 0; which < AREAS && right; which++) {
        right = memcmp(self.areas[which], self.actual[which], all->area_bytes) == 0;
        uint32_t at = 0;
        while (!right && self.areas[which][at] == self.actual[which][at])
            at++;
        snprintf(fault, sizeof fault, "byte %u of %s is %#x, not %#x", at, names[which],
                 self.actual[which][at], self.areas[which][at]);
    }
    if (!right)
        print_error("%s: %s in form %#x, with the count %lld and %u given: %s\n", all->shape->name,
                    kernel, self.form, (long long)self.task->count, self.task->given, fault);
    return right;
}

static bool check_shape(const built_shape *shape, kit_check check, uint32_t wave) {
    uint32_t threads = shape->warp ? LF_MINIMUM(shape->warp, wave) : shape->block_threads;
    size_t per_block = shape->block_threads / threads * ROUNDS;
    size_t blocks = (check.form_count * TASKS_PER_FORM + per_block - 1) / per_block;
    uint32_t widest = LF_MAXIMUM(LF_MAXIMUM(shape->item.size, shape->other.size), 4);
    uint32_t items = LF_MAXIMUM(threads * WINDOWS * WINDOW_EACH(shape->each), MOST_BINS);
    uint32_t bytes = (LF_MAXIMUM(items, 1U << shape->bits) + SPARE_ITEMS) * widest;
    batch all = {shape,
                 threads,
                 wave,
                 (bytes / AREA_ALIGNMENT + 1) * AREA_ALIGNMENT,
                 blocks * per_block,
                 .random = {(uint64_t)setting("LANEFOLD_TEST_SEED", 1)}};
    all.bytes = all.count * AREAS * all.area_bytes;
    prepare_batch(&all, check);
    bool right = run_batch(&all, check.kernel, blocks);
    for (size_t number = 0; number < all.count && right; number++) {
        tile self = tile_of(&all, number, all.expected);
        check.model(self);
        right = is_right(&all, self, check.kernel);
    }
    free_newest_host_memory();
    free_newest_host_memory();
    return right;
}

void check_kernel(kit_check check) {
    lf_device_info device = {sizeof device};
    succeed(lf_device_describe(tested->device, &device));
    const char *match = getenv("LANEFOLD_TEST_MATCH");
    int checked = 0, wrong = 0;
    for (const built_shape *shape = built_shapes; shape->module; shape++) {
        if (strcmp(shape->family, check.family) != 0 || (check.warps_only && !shape->warp) ||
            (match && !strstr(shape->name, match)))
            continue;
        lf_kernel_info info = {sizeof info};
        if (lf_module_describe(context, shape->module, check.kernel, &info) != LF_OK &&
            strstr(lf_last_error(), "was built without the target"))
            continue;
        wrong += !check_shape(shape, check, (uint32_t)device.wave_size);
        checked++;
    }
    if (checked == 0)
        skip();
    if (wrong > 0)
        fail_msg("%d of %d shapes are wrong", wrong, checked);
}
