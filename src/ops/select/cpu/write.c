/* Writes a link's outputs. Dense items of a plain size are packed a vector at a time. For all else,
 * the places of a batch's flags are listed first. */
#include "ops/common/gpu/divisor.h"
#include "ops/select/cpu/link.h"

#include <string.h>

LF_INLINE void copy_sized(int64_t size, uint8_t *to, int64_t to_stride, const uint8_t *from,
                          int64_t stride, const int32_t *places, int32_t count) {
    for (int32_t i = 0; i < count && places; i++)
        memcpy(to + i * to_stride, from + places[i] * stride, (size_t)size);
    for (int32_t i = 0; i < count && !places; i++)
        memcpy(to + i * to_stride, from + i * stride, (size_t)size);
}

void lf_copy_items(uint8_t *to, int64_t to_stride, const lf_source *from, int64_t first,
                   const int32_t *places, int32_t count) {
    const uint8_t *items = from->data + first * from->stride;
    if (!places && from->stride == from->size && to_stride == from->size) {
        memcpy(to, items, (size_t)(count * from->size));
        return;
    }
    switch (from->size) {
    case 1: copy_sized(1, to, to_stride, items, from->stride, places, count); break;
    case 2: copy_sized(2, to, to_stride, items, from->stride, places, count); break;
    case 4: copy_sized(4, to, to_stride, items, from->stride, places, count); break;
    case 8: copy_sized(8, to, to_stride, items, from->stride, places, count); break;
    case 12: copy_sized(12, to, to_stride, items, from->stride, places, count); break;
    case 16: copy_sized(16, to, to_stride, items, from->stride, places, count); break;
    default: copy_sized(from->size, to, to_stride, items, from->stride, places, count);
    }
}

/* Some of a part's items, whose flags start at `flags`. */
typedef struct stretch {
    const uint64_t *flags;
    int64_t first, rank;
    int32_t size;
} stretch;

static int32_t room_for(stretch some, const lf_outlet *to) {
    return (int32_t)LF_MINIMUM(LF_MAXIMUM(to->capacity - some.rank, 0), some.size);
}

static stretch whole_part(const lf_link *self, uint32_t part) {
    int64_t before =
        lf_part_size(self->plan, part, self->first, self->before.first, self->before.second);
    return (stretch){self->flags[part], self->first, lf_part_start(self->plan, part) + before,
                     self->sizes[part]};
}

/* Goes through what is left of a part, a batch at a time. Places count from `some.first`. */
typedef struct listing {
    stretch left, some;
    int32_t places[LF_BATCH_ITEMS];
} listing;

static bool list_next(const lf_link *link, listing *self) {
    const lf_compact_kernels *kernels = lf_compact_kernels_for(link->isa, sizeof(int32_t));
    stretch *left = &self->left;
    for (self->some.size = 0; self->some.size == 0 && left->size > 0;) {
        int64_t words = link->words - (left->first - link->first) / LF_WORD;
        words = LF_MINIMUM(words, LF_BATCH_WORDS);
        self->some = *left;
        int32_t size = self->some.size =
            LF_MINIMUM(kernels->count(left->flags, (int32_t)words), left->size);
        *left = (stretch){left->flags + words, left->first + words * LF_WORD, left->rank + size,
                          left->size - size};
    }
    kernels->list(self->places, 0, self->some.flags, self->some.size);
    return self->some.size > 0;
}

/* Takes only what the output has room for. */
static void list_from(listing *self, stretch left, const lf_outlet *to) {
    left.size = room_for(left, to);
    self->left = self->some = left;
}

static bool can_pack(const lf_source *from, const lf_outlet *to) {
    uint64_t size = (uint64_t)to->size, addresses = (uintptr_t)from->data | (uintptr_t)to->data;
    return size <= 8 && ((size | addresses) & (size - 1)) == 0 && from->stride == to->size &&
           to->stride == to->size;
}

static void move_items(const lf_link *self, const lf_move *move) {
    const lf_source *from = &self->plan->sources[move->from];
    const lf_outlet *to = &move->to;
    stretch part = whole_part(self, move->part);
    int32_t count = room_for(part, to);
    if (count == 0)
        return;
    uint8_t *output = to->data + part.rank * to->stride;

    if (can_pack(from, to)) {
        lf_compact_kernels_for(self->isa, to->size)
            ->pack(output, from->data + self->first * from->stride, part.flags, count);
        return;
    }
    if (part.size == self->length) {
        lf_copy_items(output, to->stride, from, self->first, nullptr, count);
        return;
    }
    listing list;
    for (list_from(&list, part, to); list_next(self, &list);)
        lf_copy_items(to->data + list.some.rank * to->stride, to->stride, from, list.some.first,
                      list.places, list.some.size);
}

/* For indices under 2^31. An axis at a time, from the last; the list's places are used up. */
static void write_coordinates(const lf_places *places, listing *list) {
    const lf_outlet to = places->to;
    const stretch some = list->some;
    uint32_t first = (uint32_t)some.first;
    for (int32_t axis = places->rank - 1; axis >= 0; axis--, first = 0) {
        lf_divisor length = lf_divisor_for((uint32_t)places->shape[axis]);
        uint8_t *column = to.data + some.rank * to.stride + axis * places->axis_step;
        for (int32_t i = 0; i < some.size; i++) {
            uint32_t index = first + (uint32_t)list->places[i], outer = lf_divide(index, &length);
            lf_store_bits(column + i * to.stride, to.size == 8 ? 8 : 4,
                          index - outer * length.value);
            list->places[i] = (int32_t)outer;
        }
    }
}

static void write_places(const lf_link *self) {
    const lf_places *places = &self->plan->places;
    const lf_outlet *to = &places->to;
    stretch part = whole_part(self, 0);
    if (room_for(part, to) == 0)
        return;
    if (places->rank <= 1 && to->stride == to->size) {
        lf_compact_kernels_for(self->isa, to->size)
            ->list(to->data + part.rank * to->size, self->first, part.flags, room_for(part, to));
        return;
    }
    listing list;
    for (list_from(&list, part, to); list_next(self, &list);) {
        if (places->rank > 1 && self->plan->length <= INT32_MAX) {
            write_coordinates(places, &list);
            continue;
        }
        for (int32_t i = 0; i < list.some.size; i++)
            lf_put_coordinates(places, list.some.rank + i, list.some.first + list.places[i]);
    }
}

/* A run's length is written where the next one starts. */
static void write_lengths(const lf_link *self) {
    const lf_outlet *to = &self->plan->lengths;
    int64_t head = self->before.last_head;
    listing list;
    list.left = list.some = whole_part(self, 0);
    while (list_next(self, &list)) {
        stretch later = {.rank = list.some.rank, .size = list.some.size - 1};
        int32_t count = room_for(later, to);
        if (later.rank > 0)
            lf_outlet_put(to, later.rank - 1, list.some.first + list.places[0] - head);
        head = list.some.first + list.places[later.size];
        if (count > 0 && to->stride == to->size)
            lf_compact_kernels_for(self->isa, to->size)
                ->differences(to->data + later.rank * to->size, list.places, count);
        for (int32_t i = 0; i < count && to->stride != to->size; i++)
            lf_outlet_put(to, later.rank + i, list.places[i + 1] - list.places[i]);
    }
}

static void write_inverse(const lf_link *self) {
    const lf_source indices = self->plan->sources[LF_FROM_VALUES];
    const lf_outlet to = self->plan->inverse;
    const uint8_t *next = indices.data + self->first * indices.stride;
    int64_t run = self->before.first - 1;
    for (uint32_t i = 0; i < (uint32_t)self->length; i++, next += indices.stride) {
        run += self->flags[0][i / LF_WORD] >> i % LF_WORD & 1;
        lf_outlet_put(&to, (int64_t)lf_load_bits(next, indices.size == 8 ? 8 : 4), run);
    }
}

void lf_link_write(const lf_link *self) {
    const lf_compaction *plan = self->plan;
    for (uint32_t i = 0; i < plan->move_count; i++)
        move_items(self, &plan->moves[i]);
    if (plan->places.to.size > 0)
        write_places(self);
    if (plan->lengths.size > 0)
        write_lengths(self);
    if (plan->inverse.size > 0)
        write_inverse(self);
}
