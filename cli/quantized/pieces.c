#include "quantized/pieces.h"

#include "base/common.h"

/* The fewest runs of so many values that end on a byte. */
static size_t whole_bytes_step(const recipe *how, size_t items) {
    size_t step = 1;
    while (step * items * lf_type_bits(how->values) % 8 != 0)
        step *= 2;
    return step;
}

/* How many runs of `unit` items make a piece. */
static size_t units_for(const recipe *how, size_t unit, size_t items) {
    size_t step = whole_bytes_step(how, unit);
    return roundup(MAX(items / unit, 1), step);
}

static void split_at_axis(cutting *self, const recipe *how, const array *wide) {
    int32_t axis = how->axis < 0 ? how->axis + wide->rank : how->axis;
    self->outer = self->length = self->inner = 1;
    for (int32_t i = 0; i < wide->rank; i++) {
        bool along = i == axis || how->block == LF_PER_TENSOR;
        *(along ? &self->length : i < axis ? &self->outer : &self->inner) *= (size_t)wide->shape[i];
    }
}

cutting cut_tensor(const recipe *how, const array *wide, size_t items) {
    cutting self = {*how, .cuts = 1, .count = 1};
    self.recipe.axis = 1;
    self.recipe.layout = LF_ROW_MAJOR;
    split_at_axis(&self, how, wide);
    self.slabs = self.outer;
    self.run = self.length;
    size_t slab = self.length * self.inner;
    if (self.outer == 0 || slab == 0)
        return self;
    if (slab <= items || (self.outer > 1 && whole_bytes_step(how, slab) > 1)) {
        self.slabs = units_for(how, slab, items);
    } else {
        size_t unit = how->block > 0 ? MIN((size_t)how->block, self.length) : 1;
        self.slabs = 1;
        self.run = unit * units_for(how, unit * self.inner, items);
        self.cuts = howmany(self.length, self.run);
    }
    self.count = howmany(self.outer, self.slabs) * self.cuts;
    return self;
}

bool pieces_share_scales(const cutting *self) { return self->recipe.block < 0 && self->cuts > 1; }

piece piece_at(const cutting *self, size_t index, const array *scales) {
    size_t slab = index / self->cuts * self->slabs, start = index % self->cuts * self->run;
    piece result = {
        (slab * self->length + start) * self->inner,
        {.rank = 3,
         .shape = {(int64_t)MIN(self->slabs, self->outer - slab),
                   (int64_t)MIN(self->run, self->length - start), (int64_t)self->inner}}};
    size_t block = (size_t)self->recipe.block;
    size_t row =
        self->recipe.block < 0 ? slab : slab * howmany(self->length, block) + start / block;
    result.scales = recipe_plain_scales(&self->recipe, &result.items);
    result.scales.data = (char *)scales->data + bytes_of(scales->type, row * self->inner);
    return result;
}
