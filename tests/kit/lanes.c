/* The calls of a warp, and the ready operators. */
#include "harness.h"

static uint32_t warp_width(tile self) { return self.is_warp ? self.threads : self.wave; }

static void draw_lanes(tile self) {
    self.task->given = draw(self, 0, warp_width(self) - 1);
    for (uint32_t rank = 0; rank < self.threads; rank++)
        words_in(self, NUMBERS)[rank] = draw(self, 0, 2 * warp_width(self));
}

static void model_lanes(tile self) {
    const uint32_t *numbers = words_in(self, NUMBERS), width = warp_width(self);
    for (uint32_t rank = 0, given = self.task->given; rank < self.threads; rank++) {
        uint32_t lane = rank % width, first = rank - lane;
        const uint32_t sources[] = {numbers[rank] % width, lane ^ given, lane - given,
                                    lane + given};
        uint32_t source = sources[FROM(self.form)] < width ? sources[FROM(self.form)] : lane;
        if (first + source < self.threads)
            put_item(self, ITEMS, rank, old_item(self, ITEMS, first + source));
        else
            accept_any(self, ITEMS, rank, self.item.size);

        votes *own = (votes *)words_in(self, OTHERS) + rank;
        accept_any(self, OTHERS, rank, sizeof *own);
        uint32_t present = LF_MINIMUM(width, self.threads - first);
        uint64_t absent = ~0ULL >> (64 - width) & ~0ULL << (present - 1) << 1;
        *own = (votes){.same = own->same & absent, .first = numbers[first]};
        for (uint32_t other = 0; other < present; other++) {
            uint32_t number = numbers[first + other];
            own->ballot |= (uint64_t)(number < (uint32_t)self.task->count) << other;
            own->same |= (uint64_t)((number ^ numbers[rank]) % (1 << MATCHED_BITS) == 0) << other;
            own->any |= number == 1;
        }
    }
}

void lanes_shuffle_and_vote(void **) {
    check_kernel((kit_check){"lanes", "lanes", FORMS(LANE_FORMS), false, draw_lanes, model_lanes});
}

#define TYPE_ENTRY(number, type) #type,
static const char *const ready_types[] = {READY_TYPES(TYPE_ENTRY)};
enum { SUM, MINIMUM, MAXIMUM, OPERATIONS };

static item_type ready_type(tile self) {
    const char *name = ready_types[self.task->given / OPERATIONS];
    return (item_type){name[0], name[1] == '3' ? 4 : 8};
}

static void put_float(tile self, area which, uint32_t index, double number) {
    put_item(self, which, index, self.item.size == 8 ? (void *)&number : &(float){(float)number});
}

static double float_at(tile self, const uint8_t *area_start, uint32_t index) {
    const void *items = area_start;
    return self.item.size == 8 ? ((const double *)items)[index] : ((const float *)items)[index];
}

/* Floats are small integers, whose sums are exact; or zeros; or all one infinity; or hold a NaN. */
static void draw_operands(tile self) {
    self.task->given = (uint32_t)(self.number / TASKS_PER_FORM % READY_OPERATORS);
    self.item = ready_type(self);
    uint32_t style = draw(self, 0, 5), odd = draw(self, 0, self.threads - 1);
    for (uint32_t rank = 0; self.item.kind == 'f' && rank < self.threads; rank++) {
        double number = (int32_t)draw(self, -99, 99);
        const double styles[] = {number,
                                 0 * number,
                                 INFINITY,
                                 -INFINITY,
                                 rank == odd ? NAN : number,
                                 rank == odd ? 0 : -0.0};
        put_float(self, ITEMS, rank, styles[style]);
    }
}

static void model_floats(tile self, uint32_t operation) {
    double total = self.real ? float_at(self, self.before[ITEMS], 0)
                             : (const double[]){0, INFINITY, -INFINITY}[operation];
    for (uint32_t rank = 1; rank < self.real; rank++) {
        double number = float_at(self, self.before[ITEMS], rank);
        bool below = number < total || (number == total && signbit(number));
        if (operation == SUM || isnan(number) || isnan(total))
            total += number;
        else if (below == (operation == MINIMUM))
            total = number;
    }
    for (uint32_t rank = 0; rank < self.threads; rank++)
        if (isnan(total) && isnan(float_at(self, self.actual[OTHERS], rank)))
            accept_any(self, OTHERS, rank, self.item.size);
        else
            put_float(self, OTHERS, rank, total);
}

static void model_ready(tile self) {
    uint32_t operation = self.task->given % OPERATIONS;
    self.item = ready_type(self);
    if (self.item.kind == 'f')
        return model_floats(self, operation);
    uint64_t bias =
        self.item.kind == 'i' && operation != SUM ? 1ULL << (8 * self.item.size - 1) : 0;
    uint64_t total = operation == MINIMUM ? UINT64_MAX : 0;
    for (uint32_t rank = 0; rank < self.real; rank++) {
        uint64_t number = 0;
        memcpy(&number, old_item(self, ITEMS, rank), self.item.size);
        number ^= bias;
        total = (uint64_t[]){total + number, LF_MINIMUM(total, number),
                             LF_MAXIMUM(total, number)}[operation];
    }
    total ^= bias;
    for (uint32_t rank = 0; rank < self.threads; rank++)
        put_item(self, OTHERS, rank, &total);
}

void ready_operators_keep_nans_zeros_and_infinities(void **) {
    static const uint32_t forms[2 * READY_OPERATORS];
    check_kernel(
        (kit_check){"lanes", "ready", forms, LF_LENGTH(forms), false, draw_operands, model_ready});
}
