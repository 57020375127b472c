/* Reduces with nulls on the CPU. The threads share out the tiles, and keep the states of those
 * whose output has several. They then share out the merging of those. */
#include "backend/held_scratch.h"
#include "core/error.h"
#include "ops/common/cpu/team.h"
#include "ops/reduce/cpu/nulls/batch.h"

#define VARIANT(class, lane) LF_ISA_DECLARE(lf_nulls_kernels, lf_nulls_##class##_##lane);
#include "ops/reduce/lean_variants.def"
#undef VARIANT

static const lf_nulls_kernels *const kernels[LF_CLASS_COUNT][LF_LANE_COUNT][LF_ISA_COUNT] = {
#define VARIANT(class, lane)                                                                       \
    [LF_CLASS_##class][LF_LANE_##lane] = LF_ISA_LIST(lf_nulls_##class##_##lane),
#include "ops/reduce/lean_variants.def"
#undef VARIANT
};

enum { WINDOW = 16 * LF_TILE }; /* items of a task, with segments */

static void aim(const lf_reduce_plan *plan, lf_offsets line, char **outputs) {
    outputs[0] = plan->outputs[0] + line.of[LF_OUTPUT];
    outputs[1] = plan->outputs[1] + line.of[LF_SECOND_OUTPUT];
}

/* Steps through the outputs with few divisions. */
typedef struct cursor {
    lf_offsets line;
    int64_t output, left; /* steps along the innermost kept axis */
} cursor;

LF_INLINE void move_to(const lf_axes *kept, int64_t output, cursor *self) {
    const lf_axis *inner = &kept->axes[kept->count - 1];
    if (output == self->output + 1 && self->left > 0) {
        for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
            self->line.of[operand] += inner->strides[operand];
        self->left--;
    } else if (output != self->output) {
        self->line = lf_axes_locate(kept, output);
        self->left = inner->length - 1 - output % inner->length;
    }
    self->output = output;
}

/* A task is a panel's worth of tiles. */
static void fold_axes(const void *argument, lf_member *member) {
    const lf_nulls_job *job = argument;
    const lf_reduce_plan *plan = job->plan;
    lf_batch *batch = lf_batch_start(job, member->memory);
    int64_t tiles = plan->tiling.count, outputs = plan->output_count, located = -1;
    cursor at = {.output = -1};
    lf_tile tile = {};
    lf_offsets within = {};
    for (lf_range tasks; lf_member_next(member, &tasks);) {
        int64_t first = tasks.first * LF_PANEL_COLUMNS;
        int64_t output = job->across ? first % outputs : first / tiles;
        int64_t number = job->across ? first / outputs : first % tiles;
        for (int64_t left = LF_MINIMUM(tasks.end * LF_PANEL_COLUMNS, tiles * outputs) - first;
             left > 0; left--) {
            if (number != located) {
                tile = lf_plan_tile(plan, located = number);
                within = lf_axes_locate(&plan->reduced, tile.first);
            }
            move_to(&plan->kept, output, &at);
            lf_piece *piece = lf_batch_next(batch);
            *piece = (lf_piece){at.line.of[LF_INPUT] + within.of[LF_INPUT],
                                at.line.of[LF_FLAGS] + within.of[LF_FLAGS], tile.first, tile.length,
                                tiles > 1 ? job->kept + output * tiles + number : nullptr};
            aim(plan, at.line, piece->outputs);
            lf_batch_add(batch);
            if (job->across && ++output == outputs)
                output = 0, number++;
            else if (!job->across && ++number == tiles)
                number = 0, output++;
        }
    }
    lf_batch_flush(batch);
}

static void merge_output(const lf_nulls_job *job, int64_t output, int64_t first, int64_t tiles) {
    char *outputs[2];
    aim(job->plan, lf_axes_locate(&job->plan->kept, output), outputs);
    job->kernels->merge(&job->plan->rule, job->kept + first, tiles, outputs);
}

static void merge_axes(const void *argument, lf_member *member) {
    const lf_nulls_job *job = argument;
    int64_t tiles = job->plan->tiling.count;
    for (lf_range outputs; lf_member_next(member, &outputs);)
        for (int64_t output = outputs.first; output < outputs.end; output++)
            merge_output(job, output, output * tiles, tiles);
}

/* Of a segment that has several tiles, and so at least half as many whole ones. */
static int64_t first_kept(int64_t begin) { return begin / LF_TILE * 2; }

/* The last segment that starts before `item`, or else the first. */
static int64_t segment_before(const lf_segments *segments, int64_t item) {
    int64_t low = 0;
    for (int64_t high = segments->count; high - low > 1;) {
        int64_t middle = low + (high - low) / 2;
        *(lf_segments_start(segments, middle) < item ? &low : &high) = middle;
    }
    return low;
}

/* A task has the tiles that start in its window. An empty segment has one tile. */
static void fold_segments(const void *argument, lf_member *member) {
    const lf_nulls_job *job = argument;
    const lf_reduce_plan *plan = job->plan;
    const lf_segments *segments = &plan->segments;
    const int64_t *strides = plan->reduced.axes[0].strides, *steps = plan->kept.axes[0].strides;
    lf_batch *batch = lf_batch_start(job, member->memory);
    for (lf_range tasks; lf_member_next(member, &tasks);) {
        int64_t low = tasks.first * WINDOW, high = tasks.end * WINDOW;
        for (int64_t segment = segment_before(segments, low); segment < segments->count;
             segment++) {
            int64_t begin = lf_segments_start(segments, segment);
            int64_t length = lf_segments_start(segments, segment + 1) - begin;
            if (begin >= high)
                break;
            for (int64_t first = lf_round_up(LF_MAXIMUM(low - begin, 0), LF_TILE);
                 first < LF_MAXIMUM(length, 1) && begin + first < high; first += LF_TILE) {
                int64_t item = length > 0 ? begin + first : 0;
                lf_piece *piece = lf_batch_next(batch);
                *piece = (lf_piece){item * strides[LF_INPUT], item * strides[LF_FLAGS], first,
                                    (int32_t)LF_MINIMUM(length - first, LF_TILE)};
                if (length > LF_TILE)
                    piece->kept = job->kept + first_kept(begin) + first / LF_TILE;
                aim(plan,
                    (lf_offsets){
                        {0, segment * steps[LF_OUTPUT], segment * steps[LF_SECOND_OUTPUT]}},
                    piece->outputs);
                lf_batch_add(batch);
            }
        }
    }
    lf_batch_flush(batch);
}

/* A segment of several tiles holds a multiple of LF_TILE, and goes with the first that it does. */
static void merge_segments(const void *argument, lf_member *member) {
    const lf_nulls_job *job = argument;
    const lf_segments *segments = &job->plan->segments;
    for (lf_range tasks; lf_member_next(member, &tasks);)
        for (int64_t item = tasks.first * WINDOW; item < tasks.end * WINDOW; item += LF_TILE) {
            int64_t segment = segment_before(segments, item + 1);
            int64_t begin = lf_segments_start(segments, segment);
            int64_t length = lf_segments_start(segments, segment + 1) - begin;
            if (length > LF_TILE && lf_round_up(begin, LF_TILE) == item)
                merge_output(job, segment, first_kept(begin), lf_divide_up(length, LF_TILE));
        }
}

lf_status lf_reduce_valid_cpu(lf_context *context, const lf_reduce_plan *plan,
                              const lf_flags *valid) {
    const lf_segments *segments = &plan->segments;
    const lf_axis *along = &plan->reduced.axes[plan->reduced.count - 1];
    lf_isa isa = context->cpu.isa;
    lf_variant variant = lf_lean_variant(plan->variant);
    lf_nulls_job job = {plan, kernels[variant.accumulator][variant.lane][isa], *valid};
    lf_port_in(&job.port, isa, variant.lane, plan->rule.reading, plan->input_low, plan->input_high);
    job.neighbours = plan->reduced.count == 1 && along->strides[LF_INPUT] == job.port.item_size &&
                     along->strides[LF_FLAGS] == 1;
    job.across = lf_axis_spacing(&plan->kept.axes[plan->kept.count - 1]) < lf_axis_spacing(along);
    int64_t items = plan->items * (segments->offsets ? 1 : plan->output_count);
    int64_t tiles = plan->tiling.count * (segments->offsets ? 2 : plan->output_count);
    int64_t kept_bytes = plan->tiling.count > 1 ? tiles * (int64_t)sizeof(lf_counted) : 0;

    lf_held_scratch held;
    lf_team team = lf_team_for(context, 2 * items * job.port.lane_size);
    LF_TRY(lf_scratch_hold(context, (size_t)kept_bytes, &held));
    job.kept = held.memory;
    lf_status status =
        lf_team_form(context, items * job.port.item_size, sizeof(lf_batch), 0, &team);
    lf_scratch_let_go(context, &held);
    if (status != LF_OK || context->dry_run)
        return status;
    if (segments->offsets) {
        LF_TRY(lf_segments_check(segments, 0, segments->count));
        lf_team_run(&team, items / WINDOW + 1, fold_segments, &job);
        lf_team_run(&team, items / WINDOW + 1, merge_segments, &job);
        return LF_OK;
    }
    lf_team_run(&team, lf_divide_up(tiles, LF_PANEL_COLUMNS), fold_axes, &job);
    lf_team_run(&team, kept_bytes > 0 ? plan->output_count : 0, merge_axes, &job);
    return LF_OK;
}
