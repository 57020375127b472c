/* Laying out a box in shared memory, and writing the walks that kernels follow. */
#include "ops/common/gpu/layout.h"

#include "ops/common/gpu/tuning.h"

void lf_sides_by_stride(const lf_design *design, int operand, int32_t *order) {
    for (int32_t side = 0; side < design->count; side++) {
        int64_t key = lf_spacing(design->sides[side].strides[operand]);
        int32_t place = side;
        for (; place > 0 && lf_spacing(design->sides[order[place - 1]].strides[operand]) > key;
             place--)
            order[place] = order[place - 1];
        order[place] = side;
    }
}

/* Whether the lanes of a warp, a pitch apart, would crowd into a few banks. */
static bool crowds_banks(const lf_side *side, int64_t pitch) {
    return !side->doubling && pitch % (side->unit == 1 ? 64 : 128) == 0;
}

/* A run that is only read may hold small gaps, and items that overlap. */
static bool joins_run(const lf_design *design, int operand, int64_t stride, int64_t span) {
    if (design->piecemeal)
        return false;
    if (operand == LF_OUTPUT || design->in_place)
        return stride == span;
    return stride < span + LF_CHUNK || stride <= 2 * LF_CHUNK;
}

static bool runs_are_aligned(const lf_design *design, int operand, const lf_layout *layout) {
    uint64_t bits = (uintptr_t)design->data[operand];
    for (int32_t i = 0; i < design->count; i++) {
        const lf_side *side = &design->sides[layout->order[i]];
        int64_t stride = side->strides[operand];
        if (i >= layout->joined)
            bits |= (uint64_t)stride;
        else if (stride < 0)
            return false;
        else if (side->extent < side->length)
            bits |= (uint64_t)(stride * side->extent);
    }
    return bits % LF_CHUNK == 0;
}

void lf_layout_compute(const lf_design *design, int operand, lf_layout *layout) {
    int64_t span = design->sizes[operand], below = 0;
    int32_t i = 0;
    for (bool first = true; i < design->count; i++) {
        const lf_side *side = &design->sides[layout->order[i]];
        int64_t stride = side->strides[operand], step = lf_magnitude(stride);
        if (side->extent > 1 && step != 0 &&
            (!joins_run(design, operand, step, span) ||
             (!first && design->breaks_runs && step < 2048 && crowds_banks(side, step))))
            break;
        first &= side->extent == 1;
        layout->strides[layout->order[i]] = side->extent > 1 ? stride : 0;
        span += step * (side->extent - 1);
        below += stride < 0 ? step * (side->extent - 1) : 0;
    }
    layout->joined = i;
    layout->run_bytes = span;
    layout->aligned = runs_are_aligned(design, operand, layout);
    for (bool first = true; i < design->count; i++) {
        const lf_side *side = &design->sides[layout->order[i]];
        int64_t stride = side->strides[operand], pitch = 0;
        if (side->extent > 1 && stride != 0 && design->piecemeal) {
            pitch = span; /* single bytes are copied at any phase */
        } else if (side->extent > 1 && stride != 0) {
            /* No two runs may share a chunk. */
            pitch = span + (layout->aligned ? 0 : LF_CHUNK - 1);
            pitch += (lf_magnitude(stride) - pitch) & (LF_CHUNK - 1);
            pitch += first && crowds_banks(side, pitch) ? LF_CHUNK : 0;
            first = false;
        }
        layout->strides[layout->order[i]] = stride < 0 ? -pitch : pitch;
        span += pitch * (side->extent - 1);
        below += stride < 0 ? pitch * (side->extent - 1) : 0;
    }
    layout->below = lf_round_up(below, LF_CHUNK);
    layout->bytes = layout->below + lf_round_up(span - below, LF_CHUNK) + LF_CHUNK;
}

void lf_design_add_axis(lf_design *design, lf_box *box, lf_walk *walk, lf_walk_axis axis) {
    if (walk->count++ == 0)
        *walk = (lf_walk){axis, design->axes_used, 1};
    else
        box->axes[design->axes_used++] = axis;
}

static void finish_walk(lf_design *design, lf_box *box, lf_walk *walk) {
    if (walk->count == 0)
        lf_design_add_axis(design, box, walk, (lf_walk_axis){.length = lf_divisor_for(1)});
}

/* The side's extent in a box that lies at `edges`. */
static int32_t extent_at(const lf_side *side, uint32_t edges) {
    return side->edge & edges ? (int32_t)(side->length % side->extent) : side->extent;
}

static void write_stage(lf_design *design, int operand, const lf_layout *layout, lf_box *box) {
    lf_stage *stage = &box->stages[operand];
    *stage = (lf_stage){.run_count = 1};
    for (uint32_t edges = 0; edges < 1 << LF_BOX_EDGES; edges++)
        stage->reach_above[edges] = stage->run_bytes[edges] = design->sizes[operand];
    for (int32_t i = design->count - 1; i >= 0; i--) {
        lf_side *side = &design->sides[layout->order[i]];
        int64_t stride = side->strides[operand];
        side->shared[operand] = (int32_t)layout->strides[layout->order[i]];
        for (uint32_t edges = 0; edges < 1 << LF_BOX_EDGES; edges++) {
            int32_t steps = extent_at(side, edges) - 1,
                    reach = i < layout->joined ? side->shared[operand] * steps : 0;
            (stride < 0 ? stage->reach_below : stage->reach_above)[edges] += stride * steps;
            stage->run_start[edges] += LF_MINIMUM(reach, 0);
            stage->run_bytes[edges] += (int32_t)lf_magnitude(reach);
        }
        if (i < layout->joined || side->shared[operand] == 0)
            continue;
        stage->run_count *= (uint32_t)side->extent;
        lf_design_add_axis(design, box, &stage->runs,
                           (lf_walk_axis){.strides = {stride},
                                          .length = lf_divisor_for((uint32_t)side->extent),
                                          .shared = {side->shared[operand]},
                                          .edge = side->edge,
                                          .last = (uint16_t)extent_at(side, side->edge)});
    }
    finish_walk(design, box, &stage->runs);
    int64_t slack = layout->aligned ? 0 : LF_CHUNK - design->sizes[operand];
    int64_t chunks = lf_divide_up(layout->run_bytes + slack, LF_CHUNK);
    /* Long runs go to whole warps, and to as few as will keep the block busy. */
    int64_t threads = LF_MAXIMUM(LF_BLOCK >> lf_log2_up(stage->run_count), LF_WARP);
    stage->run_threads = lf_divisor_for((uint32_t)(chunks < LF_WARP ? chunks : threads));
    stage->teams = LF_BLOCK / stage->run_threads.value;
    uint32_t period =
        LF_CHUNK >> __builtin_ctzll((uint64_t)stage->runs.outermost.strides[0] | LF_CHUNK);
    stage->stepping = stage->runs.count == 1 && chunks < LF_WARP && period <= stage->teams;
    stage->teams -= stage->stepping ? stage->teams % period : 0;
}

/* Boxes follow each other as they lie in the input. */
static void write_grid(lf_design *design, const int32_t *order, lf_box *box) {
    box->grid = (lf_walk){};
    design->blocks = 1;
    for (int32_t i = design->count - 1; i >= 0; i--) {
        const lf_side *side = &design->sides[order[i]];
        int64_t boxes = lf_divide_up(side->length, side->extent), units = side->extent / side->unit;
        if (boxes == 1)
            continue;
        lf_walk_axis axis = {.length = lf_divisor_for((uint32_t)LF_MINIMUM(boxes, INT32_MAX)),
                             .tile = side->cut ? (uint32_t)units : 0,
                             .edge = side->edge};
        for (int operand = 0; operand < LF_OPERANDS; operand++)
            axis.strides[operand] =
                side->strides[operand] * (operand < design->staged ? side->extent : units);
        lf_design_add_axis(design, box, &box->grid, axis);
        design->blocks *= boxes;
    }
    finish_walk(design, box, &box->grid);
}

static void write_jobs(lf_design *design, const int32_t *order, lf_box *box) {
    box->jobs = (lf_walk){};
    for (uint32_t edges = 0; edges < 1 << LF_BOX_EDGES; edges++)
        box->job_count[edges] = 1;
    for (int32_t i = design->count - 1; i >= 0; i--) {
        const lf_side *side = &design->sides[order[i]];
        if (side->extent <= side->unit)
            continue;
        lf_walk_axis axis = {
            .length = lf_divisor_for((uint32_t)lf_divide_up(side->extent, side->unit)),
            .shared = {side->shared[0] * side->unit, side->shared[1] * side->unit},
            .tile = side->cut,
            .edge = side->edge,
            .last = (uint16_t)lf_divide_up(extent_at(side, side->edge), side->unit)};
        for (int operand = design->staged; operand < LF_OPERANDS; operand++)
            axis.strides[operand] = side->strides[operand];
        /* The jobs that the outermost axis lacks at its edge come last, and need no visit. */
        for (uint32_t edges = 0; edges < 1 << LF_BOX_EDGES; edges++)
            box->job_count[edges] *=
                box->jobs.count == 0 && (edges & side->edge) ? axis.last : axis.length.value;
        lf_design_add_axis(design, box, &box->jobs, axis);
    }
    finish_walk(design, box, &box->jobs);
}

void lf_design_write(lf_design *design, lf_box *box) {
    uint16_t edge = 1;
    for (lf_side *side = design->sides; side < design->sides + design->count; side++) {
        side->edge = side->length % side->extent ? edge : 0;
        edge += side->edge;
    }
    design->axes_used = 0;
    design->shared_bytes = 0;
    lf_layout layout = {};
    for (int operand = 0; operand < design->staged; operand++) {
        lf_sides_by_stride(design, operand, layout.order);
        lf_layout_compute(design, operand, &layout);
        write_stage(design, operand, &layout, box);
        if (operand == LF_OUTPUT && design->in_place)
            design->shared_bytes -= (int32_t)layout.bytes;
        box->stages[operand].base = design->shared_bytes + (int32_t)layout.below;
        design->shared_bytes += (int32_t)layout.bytes;
    }
    design->shared_bytes <<= design->widens;
    for (int32_t i = 0; design->widens && i < design->count; i++)
        design->sides[i].shared[LF_INPUT] *= 2;
    lf_sides_by_stride(design, LF_INPUT, layout.order);
    write_grid(design, layout.order, box);
    /* Where jobs store their own results, neighbours should store side by side. */
    if (design->staged == 1 && design->favoured >= 0)
        lf_sides_by_stride(design, LF_OUTPUT, layout.order);
    write_jobs(design, layout.order, box);
}
