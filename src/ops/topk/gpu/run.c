/* Chooses the GPU's way with a plan. Long lines that lie across memory would use a few bytes of
 * each sector, so they are first cast to a dense copy. A large k takes a sort: of
 * the candidates that a search gathers, or else of all keys. */
#include "backend/held_scratch.h"
#include "core/error.h"
#include "ops/cast/entry.h"
#include "ops/sort/entry.h"
#include "ops/topk/gpu/launch.h"

/* Whether the next line's key is nearer than the line's next. */
static bool lies_across(const lf_topk_plan *plan) {
    int64_t along = lf_magnitude(plan->along.strides[LF_TOPK_KEYS]);
    for (int32_t axis = 0; axis < plan->lines.count; axis++)
        if (lf_axis_spacing(&plan->lines.axes[axis]) < along)
            return true;
    return false;
}

/* For a plan with no offsets. */
static bool suits_lanes(const lf_topk_plan *plan, bool across) {
    int64_t rounds = lf_topk_rounds(plan->k);
    if (plan->along.length > INT32_MAX)
        return false;
    int64_t work = plan->along.length * rounds;
    if (across && plan->line_count >= LF_LANE_COLUMNS)
        return rounds <= LF_LANE_ROUNDS || work <= LF_LANE_COLUMN_WORK;
    return work <= LF_LANE_SMALL_WORK ||
           (work <= LF_LANE_ROW_WORK && plan->line_count >= work * LF_LINES_PER_LANE_WORK);
}

typedef lf_status way(lf_context *context, lf_topk_job *job, char *memory);

static lf_status with_memory(lf_context *context, lf_topk_job *job, int64_t bytes, way *take) {
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(context, (size_t)bytes, &held));
    lf_status status = take(context, job, held.memory);
    lf_scratch_let_go(context, &held);
    return status;
}

static lf_status gather_and_sort(lf_context *context, lf_topk_job *job, char *candidates) {
    int64_t shape[] = {job->plan.line_count, (int64_t)job->parts_each * job->room};
    lf_tensor entries = {candidates, context->processor->device, 2, LF_U64, shape};
    const lf_tensor *tensors[LF_MOST_OPERANDS] = {&entries, &entries};
    const char *names[LF_MOST_OPERANDS] = {"candidates", "candidates"};
    job->candidates = candidates;
    LF_TRY(lf_topk_gather(context, job));
    LF_TRY(lf_sort_operands(context, LF_PAYLOAD_NONE, tensors, names,
                            &(lf_sort_options){sizeof(lf_sort_options), .axis = 1}));
    return lf_topk_take_sorted(context, job);
}

static lf_status search(lf_context *context, lf_topk_job *job) {
    if (!job->gathers)
        return lf_topk_search(context, job);
    int64_t entries = job->plan.line_count * job->parts_each * job->room;
    return with_memory(context, job, entries * (int64_t)sizeof(uint64_t), gather_and_sort);
}

/* Gives an operand the strides of dense lines, one after another. */
static void make_dense(lf_axes *lines, lf_axis *along, int operand, int64_t size) {
    int64_t stride = size * along->length;
    along->strides[operand] = size;
    for (int32_t axis = lines->count - 1; axis >= 0; axis--) {
        lines->axes[axis].strides[operand] = stride;
        stride *= lines->axes[axis].length;
    }
}

static lf_status search_copy(lf_context *context, lf_topk_job *job, char *copy) {
    lf_topk_plan *plan = &job->plan;
    static const lf_type types[] = {LF_U8, LF_U16, LF_U32, LF_U64};
    int64_t shape[LF_MAX_RANK], strides[LF_MAX_RANK];
    int32_t rank = plan->lines.count + 1;
    for (int32_t axis = 0; axis < rank; axis++) {
        const lf_axis *each = axis < plan->lines.count ? &plan->lines.axes[axis] : &plan->along;
        shape[axis] = each->length;
        strides[axis] = each->strides[LF_TOPK_KEYS] / plan->key_size;
    }
    lf_tensor to = {copy, context->processor->device, rank, types[lf_log2_up(plan->key_size)],
                    shape};
    lf_tensor from = {(char *)plan->keys, to.device, rank, to.type, shape, strides};
    LF_TRY(lf_cast_operands(context, &from, &to, nullptr));
    plan->keys = plan->keys_low = copy;
    plan->keys_high = copy + plan->line_count * plan->along.length * plan->key_size;
    make_dense(&plan->lines, &plan->along, LF_TOPK_KEYS, plan->key_size);
    return search(context, job);
}

static lf_status sort_and_take(lf_context *context, lf_topk_job *job, char *order) {
    const lf_topk_plan *plan = &job->plan;
    lf_sort_plan sort = {plan->order,
                         plan->type,
                         plan->key_size,
                         LF_PAYLOAD_INDICES,
                         .value_size = sizeof(int64_t),
                         .value_alignment = sizeof(int64_t),
                         .keys = plan->keys,
                         .keys_low = plan->keys_low,
                         .keys_high = plan->keys_high,
                         .along = {plan->along.length, {plan->along.strides[LF_TOPK_KEYS]}},
                         .lines = {1, {{1}}},
                         .line_count = 1,
                         .segments = plan->segments};
    if (!plan->segments.offsets) {
        sort.lines.count = plan->lines.count;
        sort.line_count = plan->line_count;
        for (int32_t axis = 0; axis < plan->lines.count; axis++)
            sort.lines.axes[axis] = (lf_axis){plan->lines.axes[axis].length,
                                              {plan->lines.axes[axis].strides[LF_TOPK_KEYS]}};
    }
    make_dense(&sort.lines, &sort.along, LF_SORTED_VALUES, sizeof(int64_t));
    lf_offsets start = lf_axes_make_forward(&sort.lines);
    lf_axes_normalise(&sort.lines);
    sort.keys += start.of[LF_KEYS];
    sort.sorted_values = order + start.of[LF_SORTED_VALUES];
    LF_TRY(lf_sort_gpu(context, &sort));
    job->order = (const int64_t *)order;
    return lf_topk_take_sorted(context, job);
}

lf_status lf_topk_gpu(lf_context *context, const lf_topk_plan *plan) {
    bool by_offsets = lf_topk_has_offsets(plan), across = lies_across(plan);
    int64_t items = plan->along.length * (by_offsets ? 1 : plan->line_count);
    lf_topk_job job;
    LF_TRY(lf_topk_job_for(context, plan, &job));
    if (!by_offsets && suits_lanes(plan, across))
        return lf_topk_by_lanes(context, &job);
    if (!lf_topk_plan_gathering(context, &job) && lf_topk_suits_sort(context->processor, plan))
        return with_memory(context, &job, items * (int64_t)sizeof(int64_t), sort_and_take);
    int64_t spacing = lf_magnitude(plan->along.strides[LF_TOPK_KEYS]) / plan->key_size;
    if (across && items >= LF_LEAST_TURNED_KEYS && spacing > LF_WIDEST_SPACING)
        return with_memory(context, &job, items * plan->key_size, search_copy);
    return search(context, &job);
}
