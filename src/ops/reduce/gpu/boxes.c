/* Plans the box kernel: the box's shape, and the teams that take its tiles. */
#include "ops/common/gpu/design.h"
#include "ops/reduce/gpu/job.h"

static void add_reduced_sides(const lf_reduce_plan *plan, lf_design *design) {
    const lf_tiling *tiling = &plan->tiling;
    int64_t tiles = 1;
    design->count = plan->reduced.count;
    for (int32_t i = plan->reduced.count - 1; i >= 0; i--) {
        const lf_axis *axis = &plan->reduced.axes[i];
        int32_t unit = i > tiling->cut_axis    ? (int32_t)axis->length
                       : i == tiling->cut_axis ? tiling->extent
                                               : 1;
        design->sides[i] =
            (lf_side){.length = axis->length,
                      .strides = {axis->strides[LF_INPUT], 0, axis->strides[LF_INDEX] * unit},
                      .unit = unit,
                      .cut = i == tiling->cut_axis};
        if (axis->length > unit)
            design->sides[i].strides[LF_OUTPUT] = tiles;
        tiles *= lf_divide_up(axis->length, unit);
    }
}

static void add_kept_sides(const lf_reduce_job *job, lf_design *design) {
    const lf_reduce_plan *plan = job->plan;
    bool to_states = job->ends.states != nullptr;
    int64_t states = job->tiles;
    for (int32_t i = plan->kept.count - 1; i >= 0; i--) {
        const lf_axis *axis = &plan->kept.axes[i];
        const int64_t *strides = axis->strides;
        design->sides[design->count++] =
            (lf_side){.length = axis->length,
                      .strides = {strides[LF_INPUT], to_states ? states : strides[LF_OUTPUT],
                                  to_states ? 0 : strides[LF_SECOND_OUTPUT]},
                      .unit = 1};
        states *= axis->length;
    }
}

/* Writes the walk through a tile, and returns whether its items lie evenly in shared memory. */
static bool write_tile(const lf_reduce_plan *plan, lf_design *design,
                       lf_reduce_box_arguments *arguments) {
    const lf_axis *axes = plan->reduced.axes;
    const lf_side *sides = design->sides;
    int32_t cut = plan->tiling.cut_axis, count = plan->reduced.count;
    bool even = true;
    for (int32_t i = cut; i < count; i++) {
        uint32_t rank = 1;
        for (int32_t other = cut; other < count; other++)
            rank *= axes[other].strides[LF_INDEX] < axes[i].strides[LF_INDEX]
                        ? (uint32_t)sides[other].unit
                        : 1;
        lf_design_add_axis(
            design, &arguments->box, &arguments->tile,
            (lf_walk_axis){.strides = {axes[i].strides[LF_INPUT], axes[i].strides[LF_INDEX]},
                           .length = lf_divisor_for((uint32_t)sides[i].unit),
                           .shared = {sides[i].shared[0]},
                           .tile = rank});
        if (i == cut || sides[i - 1].unit == 1)
            continue;
        even &= sides[i - 1].shared[0] == sides[i].shared[0] * sides[i].unit;
        arguments->permuted |= axes[i - 1].strides[LF_INDEX] < axes[i].strides[LF_INDEX];
    }
    arguments->step = sides[count - 1].shared[0];
    return even;
}

typedef struct teaming {
    int slots, levels;
    bool spread, plain;
} teaming;

/* The loops that the kernels have, by rising slots. */
static const teaming loops[] = {{4, .plain = true},
                                {8, .plain = true},
                                {8},
                                {12, .plain = true},
                                {16, .plain = true},
                                {16},
                                {24, .plain = true},
                                {24},
                                {32}};

/* Roughly the instructions that a warp spends on a round, times the rounds of a box. */
static int64_t cost_of(const lf_reduce_box_arguments *arguments, int32_t size, teaming choice) {
    enum { PLAIN_ROUND = 40, ROUND = 110, SLOT = 4, TURN = 3, SHUFFLE = 4, EXCHANGE = 25 };
    const lf_box *box = &arguments->box;
    int lane_levels = choice.levels - (choice.spread ? lf_log2_up(LF_WARPS) : 0);
    int32_t offsets[LF_WARP];
    for (uint32_t lane = 0; lane < LF_WARP; lane++) {
        uint32_t job = LF_MINIMUM(lane >> lane_levels, box->job_count[0] - 1);
        uint32_t position = LF_MINIMUM(lane & ((1U << lane_levels) - 1), arguments->length - 1);
        offsets[lane] = lf_walk_to(box, &box->jobs, job, 0).shared[0] +
                        lf_walk_to(box, &arguments->tile, position, 0).shared[0];
    }
    int64_t round = (choice.plain ? PLAIN_ROUND : ROUND) +
                    choice.slots * (SLOT + TURN * lf_bank_turns(offsets, size)) +
                    SHUFFLE * lane_levels + EXCHANGE * choice.spread;
    int64_t warp_rounds = lf_divide_up(box->job_count[0], LF_WARP >> lane_levels);
    return round * (choice.spread ? warp_rounds * LF_WARPS : LF_MAXIMUM(warp_rounds, LF_WARPS / 2));
}

/* Tries each size of team, with the fewest slots that hold a tile. Where planning would take longer
 * than it saves, it takes the first. */
static teaming choose_teaming(const lf_reduce_job *job, const lf_reduce_box_arguments *arguments,
                              bool even, int64_t blocks) {
    const lf_reduce_rule *rule = &job->plan->rule;
    bool plain = even && !rule->scaled && !rule->ignore_nan && !job->ends.states;
    teaming best = {};
    int64_t least = INT64_MAX;
    for (int levels = lf_log2_up(lf_divide_up(arguments->length, LF_MOST_SLOTS));
         1 << levels <= LF_WARP; levels++) {
        const teaming *loop = loops;
        while ((uint32_t)loop->slots << levels < arguments->length ||
               (loop->plain && (!plain || levels > 0)))
            loop++;
        teaming choice = {loop->slots, levels, false, loop->plain};
        if (blocks < job->context->processor->info.units)
            return choice;
        for (int spread = 0; spread <= (loop->slots >= LF_SPREAD_SLOTS && 1 << levels >= LF_WARPS);
             spread++) {
            choice.spread = spread;
            int64_t cost = cost_of(arguments, job->size << job->widens, choice);
            best = cost < least ? choice : best;
            least = LF_MINIMUM(cost, least);
        }
        if (arguments->length <= 4U << levels)
            break;
    }
    return best;
}

/* Slots past the tile's end repeat its last stripe, which may itself reach a little way past.
 * Returns how far. */
static int32_t write_slot_offsets(lf_reduce_box_arguments *arguments, int levels) {
    int32_t last = (int32_t)(arguments->length - 1) >> levels;
    for (int32_t slot = 0; slot < LF_MOST_SLOTS; slot++)
        arguments->slot_offsets[slot] = (LF_MINIMUM(slot, last) << levels) * arguments->step;
    return (((last + 1) << levels) - (int32_t)arguments->length) * arguments->step;
}

/* For a design whose box is narrow. Aligned boxes of narrow items do better than their loads would.
 */
static bool suits_columns(const lf_reduce_job *job, const lf_design *design) {
    const lf_reduce_plan *plan = job->plan;
    bool wanted =
        plan->variant.accumulator != LF_CLASS_moments && !(design->aligned && job->size <= 2);
    return wanted && lf_design_innermost(design, LF_INPUT) >= plan->reduced.count &&
           plan->output_count * plan->tiling.count <= INT32_MAX;
}

static lf_status launch_columns(const lf_reduce_job *job, int64_t tiles,
                                lf_reduce_box_arguments *arguments) {
    arguments->jobs = (uint32_t)tiles;

    int32_t stripe_bytes =
        2 * LF_MOST_SLOTS * (int32_t)sizeof(int64_t) + LF_WARP * job->state_bytes;
    lf_grid grid = {lf_divide_up(tiles, LF_WARP), LF_BLOCK,
                    stripe_bytes << lf_column_levels(arguments->length)};
    return lf_launch(job->context, job->module, LF_REDUCE_COLUMNS, grid, arguments,
                     sizeof *arguments);
}

static lf_status launch_staged(const lf_reduce_job *job, const lf_design *design, bool even,
                               lf_reduce_box_arguments *arguments) {
    teaming choice = choose_teaming(job, arguments, even, design->blocks);
    if (design->piecemeal) /* a box is copied exactly if it is near the bounds */
        arguments->ends.input_high = arguments->ends.input_low;
    arguments->spread = choice.spread;
    arguments->plain = choice.plain;
    arguments->slots = (uint32_t)choice.slots;
    arguments->levels = (uint32_t)choice.levels;

    /* Shared memory: the exchange area, the stage, and the smaller of its margin and a table. */
    int32_t overrun = write_slot_offsets(arguments, choice.levels);
    int32_t margin = (int32_t)lf_round_up(lf_magnitude(overrun), LF_CHUNK);
    bool listed = !even || margin > LF_TILE * (int32_t)sizeof(int32_t);
    int32_t bytes = choice.spread ? LF_EXCHANGE_BYTES : 0;
    arguments->stage_start = bytes + (!listed && overrun < 0 ? margin : 0);
    arguments->stage_bytes = design->shared_bytes >> job->widens;
    arguments->box.stages[LF_INPUT].base += arguments->stage_start;
    bytes += design->shared_bytes;
    arguments->table = listed ? bytes : 0;
    bytes += listed ? (int32_t)sizeof(int32_t) * choice.slots << choice.levels : margin;
    int kernel = choice.slots <= LF_SMALL_SLOTS ? LF_REDUCE_BOX_SMALL : LF_REDUCE_BOX_LARGE;
    return lf_launch(job->context, job->module, kernel, (lf_grid){design->blocks, LF_BLOCK, bytes},
                     arguments, sizeof *arguments);
}

lf_status lf_reduce_launch_box(const lf_reduce_job *job) {
    const lf_reduce_plan *plan = job->plan;
    const lf_tiling *tiling = &plan->tiling;
    lf_design design = {.staged = 1,
                        .sizes = {job->size},
                        .widens = job->widens,
                        .data = {job->ends.input},
                        .favoured = -1,
                        .breaks_runs = true,
                        .box_bytes = LF_REDUCE_BOX_BYTES,
                        .most_jobs = LF_BOX_JOBS};
    add_reduced_sides(plan, &design);
    add_kept_sides(job, &design);
    int32_t innermost = lf_design_innermost(&design, LF_OUTPUT);
    if (plan->items <= LF_SCATTER_ITEMS && innermost > plan->reduced.count)
        design.favoured = innermost;
    bool narrow = lf_design_grow(&design, job->context->processor) || design.piecemeal;
    bool columns = narrow && suits_columns(job, &design);
    for (int32_t i = 0; columns && i < design.count; i++)
        design.sides[i].extent = design.sides[i].unit;

    lf_reduce_box_arguments arguments = {
        .ends = job->ends,
        .length = (uint32_t)lf_plan_tile(plan, 0).length,
        .last_length = (uint32_t)lf_plan_tile(plan, tiling->per_cut - 1).length,
        .last_tile = (uint32_t)(tiling->per_cut - 1)};
    if (arguments.last_length == arguments.length)
        arguments.last_tile = UINT32_MAX;
    lf_design_write(&design, &arguments.box);
    bool even = write_tile(plan, &design, &arguments);
    return columns ? launch_columns(job, design.blocks, &arguments)
                   : launch_staged(job, &design, even, &arguments);
}
