#include "quantized/pieces.h"

#include "base/common.h"

/* Sharing scales takes a second pass, so blocks of a fixed length are cut only at this size. */
enum { PIECES_IN_A_BLOCK = 8 };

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

/* Whether each of `count` runs of so many values starts on a byte. */
static bool start_on_bytes(const recipe *how, size_t count, size_t items) {
    return count == 1 || whole_bytes_step(how, items) == 1;
}

static void cut_within_blocks(cutting *self, size_t items) {
    const recipe *how = &self->recipe;
    self->shares_scales = true;
    self->recipe.block = how->block > 0 ? LF_PER_ROW : how->block;
    self->run = units_for(how, self->inner, items);
    if (self->inner > items && start_on_bytes(how, self->outer * self->length, self->inner)) {
        self->width = units_for(how, 1, items);
        self->columns = howmany(self->inner, self->width);
        self->run = 1;
    }
    size_t full = self->blocks - 1, last = self->length - full * self->block;
    self->cuts = full * howmany(self->block, self->run) + howmany(last, self->run);
}

cutting cut_tensor(const recipe *how, const array *wide, size_t items) {
    cutting self = {*how, .slabs = 1, .cuts = 1, .columns = 1, .count = 1};
    self.recipe.axis = 1;
    self.recipe.layout = LF_ROW_MAJOR;
    split_at_axis(&self, how, wide);
    self.block = MAX(how->block > 0 ? MIN((size_t)how->block, self.length) : self.length, 1);
    self.blocks = how->block > 0 ? howmany(self.length, self.block) : 1;
    self.run = self.length;
    self.width = self.inner;
    size_t slab = self.length * self.inner, block = self.block * self.inner;
    size_t longest = how->block > 0 ? PIECES_IN_A_BLOCK * items : items;
    if (self.outer == 0 || slab == 0) {
        self.slabs = self.outer;
        return self;
    }
    if (slab <= items || !start_on_bytes(how, self.outer, slab)) {
        self.slabs = units_for(how, slab, items);
    } else if (block > longest && start_on_bytes(how, self.blocks, block)) {
        cut_within_blocks(&self, items);
    } else {
        self.run = self.block * units_for(how, block, items);
        self.cuts = howmany(self.length, self.run);
    }
    self.count = howmany(self.outer, self.slabs) * self.cuts * self.columns;
    return self;
}

piece piece_at(const cutting *self, size_t index, const array *scales) {
    size_t column = index % self->columns * self->width, cut = index / self->columns % self->cuts;
    size_t slab = index / self->columns / self->cuts * self->slabs;
    size_t start = cut * self->run, end = self->length;
    if (self->shares_scales) {
        size_t runs = howmany(self->block, self->run), block_start = cut / runs * self->block;
        start = block_start + cut % runs * self->run;
        end = MIN(end, block_start + self->block);
    }
    piece result = {(slab * self->length + start) * self->inner + column,
                    {.rank = 3,
                     .shape = {(int64_t)MIN(self->slabs, self->outer - slab),
                               (int64_t)MIN(self->run, end - start),
                               (int64_t)MIN(self->width, self->inner - column)}}};
    size_t first_scale = (slab * self->blocks + start / self->block) * self->inner + column;
    result.scales = recipe_plain_scales(&self->recipe, &result.items);
    result.scales.data = (char *)scales->data + bytes_of(scales->type, first_scale);
    return result;
}
