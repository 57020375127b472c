/* Reductions and scans. Floats and signed integers are added, ranges are joined, and other items
 * are twisted. Floats must have the bits of the order in docs/kit.md, which is written out here.
 * The rest must equal a plain loop. */
#include "harness.h"

enum { FIRST_POSITION = 1000, TEAM = 32, FEW = 8 };

/* An item, or none. */
typedef struct value {
    bool known;
    union {
        uint8_t bytes[64];
        uint32_t ends[2];
        uint64_t integer;
        float f32;
        double f64;
    };
} value;

static value value_at(tile self, area which, uint32_t index) {
    value read = {true};
    memcpy(read.bytes, old_item(self, which, index), self.item.size);
    return read;
}

static void put(tile self, area which, uint32_t index, value given) {
    value identity = self.item.kind == 'r' ? (value){.ends = {7, 7}} : (value){};
    put_item(self, which, index, given.known ? given.bytes : identity.bytes);
}

static value combine(tile self, value earlier, value later) {
    if (!earlier.known || !later.known)
        return earlier.known ? earlier : later;
    if (self.item.kind == 'f' && self.item.size == 4)
        later.f32 += earlier.f32;
    else if (self.item.kind == 'f')
        later.f64 += earlier.f64;
    else if (self.item.kind == 'i')
        later.integer += earlier.integer;
    else if (self.item.kind == 'r')
        later.ends[0] = earlier.ends[0];
    else
        twist(earlier.bytes, later.bytes, self.item.size);
    return later;
}

static value fold_in_turn(tile self, const value *values, uint32_t count) {
    value total = {};
    for (uint32_t i = 0; i < count; i++)
        total = combine(self, total, values[i]);
    return total;
}

/* The largest power of two of the values, and then the rest. */
static value fold_tree(tile self, const value *values, uint32_t count) {
    if (count <= 1 || self.item.kind != 'f')
        return fold_in_turn(self, values, count);
    uint32_t half = 1U << (31 - __builtin_clz(count - 1));
    return combine(self, fold_tree(self, values, half),
                   fold_tree(self, values + half, count - half));
}

/* Folds each `each` values, and returns how many results there are. */
static uint32_t fold_rows(tile self, typeof(fold_tree) *fold, const value *values, uint32_t count,
                          uint32_t each, value *totals) {
    uint32_t rows = 0;
    for (uint32_t first = 0; first < count; first += each)
        totals[rows++] = fold(self, values + first, LF_MINIMUM(each, count - first));
    return rows;
}

/* An inclusive scan of each `span` values, by steps of 1, 2, 4 ... */
static void scan_by_doubling(tile self, value *values, uint32_t count, uint32_t span) {
    for (uint32_t step = 1; step < span; step *= 2)
        for (uint32_t i = count; i-- > 0;)
            if (i % span >= step)
                values[i] = combine(self, values[i - step], values[i]);
}

/* Returns the total of all. */
static value scan_in_turn(tile self, value *values, uint32_t count, value before, bool exclusive) {
    for (uint32_t i = 0; i < count; i++) {
        value after = combine(self, before, values[i]);
        values[i] = exclusive ? before : after;
        before = after;
    }
    return before;
}

/* These three replace each value with what comes before it, and return the total. */
static value scan_team(tile self, value *values, uint32_t count, uint32_t each, value prefix) {
    value totals[2 * TEAM] = {};
    uint32_t rows = fold_rows(self, fold_in_turn, values, count, each, totals);
    scan_by_doubling(self, totals, rows, 2 * TEAM);
    for (uint32_t row = 0; row < rows; row++)
        scan_in_turn(self, values + row * each, LF_MINIMUM(each, count - row * each),
                     row ? combine(self, prefix, totals[row - 1]) : prefix, true);
    return rows ? totals[rows - 1] : (value){};
}

static value scan_few(tile self, value *values, uint32_t count, value prefix) {
    value total = scan_in_turn(self, values, count, (value){}, true);
    for (uint32_t i = 0; i < count; i++)
        values[i] = combine(self, prefix, values[i]);
    return total;
}

static value scan_block(tile self, value *values, uint32_t count, value prefix) {
    static value partials[LF_MOST_THREADS];
    uint32_t span = self.is_sliced || self.threads <= 2 * TEAM ? TEAM
                    : self.threads > 512                       ? 4
                    : self.threads > 256                       ? 2
                                                               : 1;
    uint32_t all = (self.threads + span - 1) / span, real = (count + span - 1) / span;
    scan_by_doubling(self, values, count, span);
    for (uint32_t i = 0; i < count; i++)
        partials[i / span] = values[i];
    value total = all <= FEW ? scan_few(self, partials, real, prefix)
                             : scan_team(self, partials, real, (all + TEAM - 1) / TEAM, prefix);
    for (uint32_t i = count; i-- > 0;)
        values[i] = combine(self, partials[i / span], i % span ? values[i - 1] : (value){});
    return total;
}

static value scan_floats(tile self, value *items, value prefix) {
    static value rows[LF_MOST_THREADS + 1];
    uint32_t count = fold_rows(self, fold_in_turn, items, self.real, self.each, rows);
    bool one_team = self.is_warp || self.threads <= TEAM, exclusive = self.form & EXCLUSIVE;
    value total =
        one_team ? scan_team(self, rows, count, 1, prefix) : scan_block(self, rows, count, prefix);
    rows[count] = combine(self, prefix, total);
    for (uint32_t row = 0, first = 0; row < count; row++, first += self.each)
        if (one_team && self.each == 1 && !exclusive)
            items[row] = rows[row + 1];
        else
            scan_in_turn(self, items + first, LF_MINIMUM(self.each, self.real - first), rows[row],
                         exclusive);
    return total;
}

static void draw_item(tile self, area which, uint32_t index, uint32_t first, uint32_t end) {
    value drawn = {.ends = {first, end}};
    double number = (random_fraction(self.random) - 0.5) * (1 << draw(self, 0, 8));
    if (self.item.kind == 'f')
        drawn = self.item.size == 4 ? (value){.f32 = (float)number} : (value){.f64 = number};
    if (self.item.kind == 'f' || self.item.kind == 'r')
        put_item(self, which, index, drawn.bytes);
}

/* Ranges past the count are empty. A look-back's prefix is the first thread's alone. */
static void draw_items(tile self) {
    for (uint32_t i = 0; i < self.length; i++)
        draw_item(self, ITEMS, i, FIRST_POSITION + i, FIRST_POSITION + i + (i < self.real));
    draw_item(self, OTHERS, 0, 1, FIRST_POSITION);
    for (uint32_t rank = 1; self.form & PREFIX && rank < self.threads; rank++)
        put_item(self, OTHERS, rank, item_in(self, OTHERS, 0));
}

/* In the newest host memory. */
static value *read_items(tile self) {
    value *items = host_memory(self.length * sizeof *items);
    for (uint32_t i = 0; i < self.real; i++)
        items[i] = value_at(self, ITEMS, i);
    return items;
}

static value total_of(tile self, const value *items) {
    static value rows[LF_MOST_THREADS];
    return fold_tree(self, rows, fold_rows(self, fold_tree, items, self.real, self.each, rows));
}

static void model_reduce(tile self) {
    value total = total_of(self, read_items(self));
    for (uint32_t rank = 0; rank < (self.form & EVERYWHERE ? self.threads : 1); rank++)
        put(self, OTHERS, rank, total);
    free_newest_host_memory();
}

static void draw_heads(tile self) {
    int64_t rarity = random_magnitude(self.random, 2 * self.threads);
    draw_items(self);
    for (uint32_t rank = 0; rank < self.threads; rank++)
        self.areas[NUMBERS][rank] = one_in(self.random, rarity);
}

static void model_segments(tile self) {
    value *items = read_items(self);
    for (uint32_t rank = self.threads, end = rank; rank-- > 0;)
        if (rank == 0 || self.areas[NUMBERS][rank]) {
            put(self, OTHERS, rank, fold_tree(self, items + rank, end - rank));
            end = rank;
        }
    free_newest_host_memory();
}

static void model_scan(tile self) {
    value *items = read_items(self), total = total_of(self, items);
    value prefix = self.form & (PREFIX | LOOK_BACK) ? value_at(self, OTHERS, 0) : (value){};
    if (self.item.kind == 'f')
        total = scan_floats(self, items, prefix);
    else
        scan_in_turn(self, items, self.real, prefix, self.form & EXCLUSIVE);
    for (uint32_t i = 0; i < self.real; i++)
        put(self, ITEMS, i, items[i]);
    for (uint32_t rank = 0; rank < self.threads; rank++) {
        if (self.form & PREFIX)
            put(self, OTHERS, rank, combine(self, prefix, total));
        if (self.form & TOTAL)
            put(self, NUMBERS, rank, total);
        if (self.form & LOOK_BACK && (rank < TEAM || self.is_warp))
            put(self, EXTRAS, rank, total);
    }
    free_newest_host_memory();
}

void reductions_follow_the_tree(void **) {
    check_kernel(
        (kit_check){"combine", "reduce", FORMS(REDUCE_FORMS), false, draw_items, model_reduce});
}

void segments_reduce_into_their_heads(void **) {
    check_kernel(
        (kit_check){"combine", "segments", FORMS(SEGMENT_FORMS), true, draw_heads, model_segments});
}

void scans_follow_their_order(void **) {
    check_kernel((kit_check){"combine", "scan", FORMS(SCAN_FORMS), false, draw_items, model_scan});
}
