/* Plans how threads share the pieces of a tile: see walk.h. */
#include "ops/map/gpu/box.h"
#include "ops/map/tuning.h"

static uint64_t in_field(int64_t value, int32_t field) {
    return (uint64_t)value << field * LF_MAP_FIELD_BITS;
}

/* What a coordinate on a course adds to a position, besides its offset in the stage. */
static uint64_t coordinate(const lf_map_course *course, bool along, int32_t value) {
    return (along ? in_field(value, LF_MAP_ALONG) : 0) +
           (course->cut >= 0 ? in_field(value, LF_MAP_ON_CUT + course->cut) : 0);
}

typedef struct choice {
    int32_t along, slice, starts, cost;
} choice;

/* A slice gives every thread a start, and every warp pieces that are neighbours. */
static choice choose_course(const lf_map_course *courses, int32_t count, int32_t batch) {
    int32_t pieces = 1;
    for (int32_t i = 0; i < count; i++)
        pieces *= courses[i].extent;
    choice best = {.slice = 1, .cost = INT32_MAX};
    for (int32_t i = 0, inner = 1; i < count; inner *= courses[i++].extent) {
        int32_t extent = courses[i].extent, others = pieces / extent;
        int32_t slice = LF_MAXIMUM(LF_BLOCK / others, (LF_WARP + inner - 1) / inner);
        slice = LF_MINIMUM(i == 0 && slice > LF_WARP ? slice & -LF_WARP : slice, extent);
        int32_t turns = (others * slice + LF_BLOCK - 1) / LF_BLOCK;
        int32_t cost =
            turns * (LF_MAP_START_COST + (int32_t)lf_round_up((extent + slice - 1) / slice, batch));
        if (cost <= best.cost)
            best = (choice){i, slice, others * slice, cost};
    }
    return best;
}

void lf_map_plan_walk(const lf_map_course *courses, int32_t count, int32_t batch,
                      lf_map_walk *walk) {
    choice chosen = choose_course(courses, count, batch);
    const lf_map_course *along = &courses[chosen.along];
    *walk = (lf_map_walk){.starts = (uint32_t)chosen.starts,
                          .slice = (uint32_t)chosen.slice,
                          .slice_reciprocal = lf_map_reciprocal((uint32_t)chosen.slice),
                          .staged_step = (uint32_t)(along->staged * chosen.slice),
                          .step = along->stride * chosen.slice,
                          .even = along->extent % chosen.slice == 0};
    uint64_t offset = 0, position = 0; /* of a whole turn of the axis before */
    for (int32_t i = 0, inner = 1; i < count; i++) {
        const lf_map_course *course = &courses[i];
        walk->ends += coordinate(course, course == along, course->extent);
        if (course->cut >= 0)
            walk->lacks[course->cut] =
                coordinate(course, course == along, course->extent - course->last);
        uint32_t extent = (uint32_t)(course == along ? chosen.slice : course->extent);
        if (extent == 1)
            continue;
        uint64_t weight = (uint64_t)course->staged + coordinate(course, course == along, 1);
        walk->reciprocals[walk->axis_count] = lf_map_reciprocal((uint32_t)inner);
        walk->weights[walk->axis_count].offset = (uint64_t)course->stride - offset;
        walk->weights[walk->axis_count++].position = weight - position;
        offset = (uint64_t)course->stride * extent;
        position = weight * extent;
        inner *= (int32_t)extent;
    }
    for (int32_t field = LF_MAP_ON_CUT; field < LF_MAP_ON_CUT + LF_MAP_CUTS; field++)
        if ((uint16_t)(walk->ends >> field * LF_MAP_FIELD_BITS) == 0)
            walk->ends += in_field(1, field);
}
