/* Chooses how each operand's tiles get between memory and their stage. */
#include "ops/map/gpu/box.h"
#include "ops/map/tuning.h"

enum { CHUNK_BITS = 8 * LF_MAP_CHUNK };

typedef struct subject {
    const lf_map_box *box;
    const lf_map_operand *operand;
    int which;
} subject;

static int64_t stride_of(subject self, int32_t side) {
    return self.box->sides[side].axis.strides[self.which];
}

static uint64_t first_bit(const lf_map_operand *operand) {
    return (uintptr_t)operand->data * 8 + (uint64_t)operand->start * operand->bits;
}

static bool lies_as_staged(subject self) {
    bool same = true;
    for (int32_t i = 0; i < self.box->count; i++)
        same &= self.box->sides[i].extent == 1 || stride_of(self, i) == self.box->sides[i].pitch;
    return same;
}

/* Has every bit that a step from tile to tile has, less `phase_mask` of the output's. */
static uint64_t tile_steps(subject self, int32_t phase_mask) {
    uint64_t all = 0;
    for (int32_t i = 0; i < self.box->count; i++) {
        const lf_map_side *side = &self.box->sides[i];
        if (side->extent < side->axis.length)
            all |= (uint64_t)(stride_of(self, i) * side->extent -
                              (side->axis.strides[LF_MAP_OUTPUT] * side->extent & phase_mask));
    }
    return all;
}

/* Likewise for the phases of all tiles. */
static uint64_t phases(const lf_map *map, const lf_map_box *box) {
    subject output = {box, &map->operands[LF_MAP_OUTPUT], LF_MAP_OUTPUT};
    return box->phase_mask
               ? ((uint64_t)(box->phase + output.operand->start) | tile_steps(output, 0)) %
                     LF_MAP_PHASES
               : 0;
}

static bool is_run(const lf_map *map, subject self) {
    const lf_map_box *box = self.box;
    uint32_t bits = self.operand->bits;
    int64_t phase = (box->phase + map->operands[LF_MAP_OUTPUT].start) & box->phase_mask;
    uint64_t all = (first_bit(self.operand) - (uint64_t)phase * bits) |
                   tile_steps(self, box->phase_mask) * bits;
    return all % CHUNK_BITS == 0 && (bits >= 8 || !box->phase_mask) && lies_as_staged(self);
}

/* A kernel counts only the low half of a random word's index. */
static bool stays_in_half(subject self) {
    int64_t low = (uint32_t)self.operand->start, high = low;
    for (int32_t i = 0; i < self.box->count; i++) {
        int64_t reach = stride_of(self, i) * (self.box->sides[i].axis.length - 1);
        *(reach < 0 ? &low : &high) += reach;
    }
    return low >= 0 && high <= UINT32_MAX;
}

/* The most bits, up to a chunk's, that runs along one axis are made of in memory. */
static int32_t unit_along(subject self, int32_t along, uint64_t items) {
    const lf_map_side *side = &self.box->sides[along];
    if (stride_of(self, along) != 1)
        return 1;
    items |= (uint64_t)(side->extent | side->last);
    for (int32_t i = 0; i < self.box->count; i++)
        items |= i == along ? 0 : (uint64_t)stride_of(self, i);
    return 1 << __builtin_ctzll(CHUNK_BITS | first_bit(self.operand) | items * self.operand->bits);
}

/* The axes of the box, nearest first, in items. */
static int32_t list_courses(subject self, int32_t *sides, lf_map_course *courses) {
    int32_t count = 0;
    for (int32_t i = 0; i < self.box->count; i++)
        if (self.box->sides[i].extent > 1 || (i == 0 && self.box->items == 1))
            lf_map_insert_side(self.box, self.operand->data ? self.which : LF_MAP_OUTPUT, i, sides,
                               count++);
    for (int32_t i = 0; i < count; i++) {
        const lf_map_side *side = &self.box->sides[sides[i]];
        courses[i] = (lf_map_course){side->extent, side->last, side->cut, side->pitch,
                                     stride_of(self, sides[i])};
    }
    return count;
}

/* From then on, a course counts groups of `size`. */
static void group(lf_map_course *course, int32_t size) {
    *course = (lf_map_course){course->extent / size, course->last / size, course->cut,
                              course->staged * size, course->stride * size};
}

static void plan_pieces(subject self, int32_t unit, lf_map_course *courses, int32_t count) {
    int32_t bits = (int32_t)self.operand->bits;
    for (int32_t i = 0; i < count; i++) {
        lf_map_course *course = &courses[i];
        if (i == 0 && unit != bits) {
            *course = (lf_map_course){course->extent * bits / unit, course->last * bits / unit,
                                      course->cut, unit / 8, unit / 8};
        } else {
            course->staged = course->staged * bits / 8;
            course->stride = course->stride * bits / 8;
        }
    }
}

/* A spare quad follows each stretch of the stage that would bring a warp back to its first bank. */
static void plan_turn(subject self, const int32_t *sides, lf_map_course *courses, int32_t count,
                      lf_map_arguments *arguments) {
    lf_map_stage *stage = &arguments->stages[self.which];
    int32_t bytes = (int32_t)self.operand->bits / 8;
    stage->size = bytes <= 2 && unit_along(self, sides[0], 0) >= LF_QUAD * 8 * bytes ? LF_QUAD : 1;
    group(&courses[0], stage->size);
    for (int32_t i = 0; i < count; i++) {
        if (sides[i] == 0)
            group(&courses[i], LF_QUAD);
        courses[i].staged /= LF_QUAD;
        courses[i].stride *= bytes;
    }
    int32_t apart = courses[0].staged & -courses[0].staged;
    if (apart > 1) {
        apart = LF_MINIMUM(LF_MAXIMUM(apart, LF_CACHE_LINE / (LF_QUAD * bytes)), LF_BLOCK);
        stage->gap_shift = (uint32_t)lf_log2_up(LF_MAXIMUM(apart, LF_MAP_LEAST_GAPLESS));
        stage->sweep += LF_BLOCK >> stage->gap_shift;
    }
}

static void choose_walk(const lf_map *map, subject self, lf_map_arguments *arguments) {
    lf_map_stage *stage = &arguments->stages[self.which];
    int32_t sides[LF_MAP_BOX_AXES] = {}, bits = (int32_t)self.operand->bits;
    lf_map_course courses[LF_MAP_BOX_AXES] = {};
    int32_t count = list_courses(self, sides, courses);
    uint64_t phase = phases(map, self.box);
    int32_t unit = sides[0] == 0 ? unit_along(self, 0, phase) : 1;
    const lf_map_side *row = &self.box->sides[0];
    int32_t batch = 1;
    if (self.which == LF_MAP_OUTPUT && bits < 8 && unit < 8) {
        stage->way = LF_MAP_RAGGED;
        return;
    }
    if (!self.operand->data || (bits < 8 && (unit < 8 || phase))) {
        stage->way = LF_MAP_SINGLES;
        stage->bits = (uint32_t)LF_MAXIMUM(bits, 8);
        for (int32_t i = 0; i < count; i++)
            courses[i].staged *= (int32_t)stage->bits / 8;
    } else if (bits >= 8 && sides[0] != 0 &&
               (phase | (uint32_t)(row->extent | row->last)) % LF_QUAD == 0) {
        stage->way = LF_MAP_TURNED;
        plan_turn(self, sides, courses, count, arguments);
        batch = lf_map_turned_batch(stage->bits, stage->size);
    } else {
        unit = LF_MAXIMUM(unit, bits);
        stage->way = LF_MAP_PIECES;
        stage->size = (uint8_t)(unit / 8);
        plan_pieces(self, unit, courses, count);
        batch = unit < 32 && self.which != LF_MAP_OUTPUT ? LF_MAP_LOADS / 2 : 1;
    }
    lf_map_walk *walk = &arguments->boxes.walks[self.which];
    lf_map_plan_walk(courses, count, batch, walk);
    walk->column = stride_of(self, 0) * bits / 8;
    walk->row_quads = (uint32_t)self.box->sides[sides[0]].pitch / LF_QUAD;
}

void lf_map_choose_way(const lf_map *map, lf_map_box *box, int which, lf_map_arguments *arguments) {
    const lf_map_operand *operand = &map->operands[which];
    subject self = {box, operand, which};
    lf_map_stage *stage = &arguments->stages[which];
    if (which == LF_MAP_OUTPUT) {
        box->phase = box->phase_mask = 0;
        if (operand->bits >= 8 && !is_run(map, self) && lies_as_staged(self)) {
            box->phase = (int32_t)((uintptr_t)operand->data / (operand->bits / 8) % LF_MAP_PHASES);
            box->phase_mask = LF_MAP_PHASES - 1;
        }
    }
    if (operand->data ? is_run(map, self) : lies_as_staged(self) && stays_in_half(self))
        stage->way = operand->data ? LF_MAP_RUN : LF_MAP_COUNTED;
    else
        choose_walk(map, self, arguments);
}
