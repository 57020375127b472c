#include "print/nested.h"

#include "base/common.h"
#include "base/item.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ITEMS_SHOWN = 1000, EDGE_ITEMS = 3, LINE_WIDTH = 100 };
static const int64_t NO_EDGE = INT64_MAX / 2;

typedef struct printer {
    const array *items;
    bool json;
    bool measuring; /* a first pass, which only finds the width */
    int64_t edge;   /* items shown at each end of an axis */
    int width;      /* of the widest item */
} printer;

static void put(const printer *self, const char *text) {
    if (!self->measuring)
        fputs(text, stdout);
}

static void print_item(printer *self, size_t index) {
    lf_type type = self->items->type;
    uint64_t bits = item_at(self->items->type, self->items->data, (int64_t)index);
    item_text item = item_to_text(type, bits);
    if (self->measuring)
        self->width = MAX(self->width, (int)strlen(item.text));
    else if (self->json && is_float(type) && !isfinite(item_to_double(type, bits)))
        printf("\"%s\"", item.text);
    else
        printf("%*s", self->width, item.text);
}

/* What comes before the entry that is `shown`th along its axis. */
static void separate(const printer *self, int32_t axis, int64_t shown) {
    if (shown == 0 || self->measuring)
        return;
    int32_t inner_axes = self->items->rank - 1 - axis;
    int per_line = MAX((LINE_WIDTH - 2 * self->items->rank) / (self->width + 2), 1);
    bool elided = self->edge < self->items->shape[axis] / 2;
    if (self->json || (inner_axes == 0 && (elided || shown % per_line != 0)))
        fputs(", ", stdout);
    else
        printf(",\n%s%*s", inner_axes > 1 ? "\n" : "", axis + 1, "");
}

/* `index` is the row-major position among the axes before `axis`. */
static void print_axis(printer *self, int32_t axis, size_t index) {
    if (axis == self->items->rank)
        return print_item(self, index);
    int64_t length = self->items->shape[axis];
    put(self, "[");
    for (int64_t i = 0, shown = 0; i < length; i++, shown++) {
        separate(self, axis, shown);
        if (i == self->edge && length - i > self->edge + 1) {
            put(self, "...");
            i = length - self->edge - 1;
        } else {
            print_axis(self, axis + 1, index * (size_t)length + (size_t)i);
        }
    }
    put(self, "]");
}

static void print_all(printer *self) {
    if (array_items(self->items) == 0)
        put(self, "[]");
    else
        print_axis(self, 0, 0);
}

static int64_t choose_edge(const array *items) {
    if (array_items(items) <= MOST_ITEMS_SHOWN)
        return NO_EDGE;
    int64_t shown = 1;
    for (int32_t axis = 0; axis < items->rank; axis++)
        shown *= MIN(items->shape[axis], (int64_t)2 * EDGE_ITEMS);
    return shown <= MOST_ITEMS_SHOWN ? EDGE_ITEMS : 1;
}

void print_array(const array *items, bool full) {
    printer self = {items, .measuring = true, .edge = full ? NO_EDGE : choose_edge(items)};
    print_all(&self);
    self.measuring = false;
    print_all(&self);
}

void print_array_json(const array *items) {
    print_all(&(printer){items, .json = true, .edge = NO_EDGE});
}
