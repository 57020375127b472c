/* The threads and the scratch of a top-k on the CPU. */
#include "backend/held_scratch.h"
#include "core/error.h"
#include "ops/common/boxes.h"
#include "ops/common/cpu/partition.h"
#include "ops/topk/cpu/job.h"

LF_ISA_DECLARE(lf_topk_kernels, lf_topk_sift_u32);
LF_ISA_DECLARE(lf_topk_kernels, lf_topk_sift_u64);

/* Of the documented bound on scratch, beside a copy of the keys and a byte for each. */
enum { FIXED_SCRATCH_BYTES = 12 << 20 };

/* Sizes the lists for the longest line that there can be. */
static void plan_lists(lf_topk_job *job) {
    const lf_topk_plan *plan = job->plan;
    int64_t length = plan->along.length, k = LF_MINIMUM(plan->k, length);
    int64_t margin = length > LF_TOPK_HELD_KEYS ? lf_topk_margin(length, k) : 0;
    int64_t most = lf_topk_most_candidates(plan, k);
    job->list_items =
        LF_MINIMUM(plan->last_only ? LF_MINIMUM(margin, INT32_MAX / 2) : k + margin, length);
    /* A list is cut down only if it is longer than k and a half. */
    job->select_items = LF_MINIMUM(LF_MINIMUM(job->list_items, 3 * margin), INT32_MAX / 2);
    job->select_items = LF_MAXIMUM(job->select_items, LF_MINIMUM(length, LF_TOPK_HELD_KEYS));
    job->sorting.along.length = LF_MAXIMUM(LF_MINIMUM(most, length), LF_SORT_BATCH_ITEMS);
}

/* Chooses the axis that runs lie along, and how many lines one has. */
static void plan_runs(int32_t threads, lf_topk_job *job) {
    const lf_topk_plan *plan = job->plan;
    job->lines = plan->lines;
    job->run_lines = 1;
    if (plan->segments.offsets || threads == 0)
        return;
    int64_t length = plan->along.length, size = plan->key_size,
            along = plan->along.strides[LF_TOPK_KEYS];
    lf_axis *inner = &job->lines.axes[job->lines.count - 1];
    if (job->lines.count > 1 && inner->length * length < LF_TOPK_LONG_ROW &&
        inner[-1].length > inner->length) {
        lf_axis outer = inner[-1];
        inner[-1] = *inner;
        *inner = outer;
    }
    int64_t lines = LF_MAXIMUM(LF_TOPK_TASK_KEYS / length, 1);
    int64_t share = LF_MINIMUM(inner->length, lf_divide_up(plan->line_count, threads));
    int64_t lanes = job->kernels->lanes;
    job->across = !plan->each_k && plan->k <= LF_TOPK_INSERTED && 2 * share >= lanes &&
                  length * LF_MAXIMUM(plan->k, 2) <= LF_TOPK_LANE_WORK * lanes;
    if (job->across) {
        int64_t row =
            (inner->strides[LF_TOPK_KEYS] == size ? 2 * LF_TOPK_PANEL_ROW_BYTES / size : lanes);
        job->run_lines =
            LF_MINIMUM(lf_round_up(lf_divide_up(LF_TOPK_TILE_KEYS, length), row), share);
    } else if (inner->strides[LF_TOPK_KEYS] == length * along) {
        job->run_lines = LF_MINIMUM(lines, share);
    } else if (length < LF_TOPK_LONG_ROW || lf_axis_spacing(inner) < lf_magnitude(along)) {
        int64_t row = length * LF_TOPK_PANEL_ROW_BYTES > LF_TOPK_PANEL_BYTES
                          ? LF_CACHE_LINE
                          : LF_TOPK_PANEL_ROW_BYTES;
        job->run_lines = LF_MINIMUM(LF_MAXIMUM(lines, row / size), share);
        job->panel_lines = job->run_lines > 1 ? job->run_lines : 0;
    }
}

static int64_t reserve(int64_t *used, int64_t bytes) {
    return lf_reserve(used, bytes + LF_SORT_SLACK_BYTES);
}

static void lay_out(lf_topk_job *job) {
    const lf_topk_plan *plan = job->plan;
    lf_topk_memory *at = &job->at;
    int64_t size = job->word_size, held = LF_MINIMUM(plan->along.length, LF_TOPK_HELD_KEYS),
            used = LF_CACHE_LINE;
    int64_t items =
        LF_MAXIMUM(job->list_items, job->sorting.along.length) + LF_SORT_BATCH_ITEMS + LF_TOPK_STEP;
    int64_t pitch = job->across ? lf_topk_tile_pitch(job) : 0;
    int64_t tile = pitch * LF_MAXIMUM(plan->along.length, job->kernels->lanes);
    at->held = reserve(&used, LF_MAXIMUM(held, tile) * size);
    at->ranked = reserve(&used, pitch * LF_TOPK_INSERTED * (int64_t)sizeof(int32_t));
    at->minima = reserve(&used, held / 2 * size);
    at->low = reserve(&used, job->select_items * size);
    at->high = reserve(&used, job->select_items * size);
    at->stack = reserve(&used, LF_TOPK_SORTED_WORDS * size + LF_SORT_STACK_SLACK_BYTES);
    at->sorted = reserve(&used, LF_SORT_BATCH_ITEMS * sizeof(int64_t));
    at->places = reserve(&used, LF_SORT_BATCH_ITEMS * sizeof(int32_t));
    at->segments = reserve(&used, sizeof(lf_segment_list));
    at->words = reserve(&used, items * size);
    at->indices = reserve(&used, items * (int64_t)sizeof(int64_t));
    at->panel =
        reserve(&used, job->panel_lines * plan->along.length * plan->key_size + tile * size);
    at->end = used;
}

/* Chooses how many threads take lines of their own. */
static void plan_workers(lf_topk_job *job) {
    const lf_topk_plan *plan = job->plan;
    int64_t lines = plan->line_count, threads = job->scanners.size, length = plan->along.length;
    int64_t keys = plan->segments.offsets ? length : length * lines;
    bool uneven = lines < LF_TOPK_LINES_PER_THREAD * threads && lines % threads != 0;
    bool shares = !plan->segments.offsets && uneven && length >= LF_TOPK_SHARED_KEYS;
    int64_t workers = shares ? 1 : LF_MINIMUM(threads, lines);
    plan_runs(shares ? 0 : (int32_t)workers, job);
    lay_out(job);
    /* A sort of many candidates takes as much again as they do. */
    int64_t sorting = job->sorting.along.length * (job->word_size + (int64_t)sizeof(int64_t));
    int64_t allowed = keys * (plan->key_size + 1) + FIXED_SCRATCH_BYTES;
    job->workers = job->scanners;
    job->workers.size =
        (int32_t)LF_MAXIMUM(LF_MINIMUM(workers, allowed / (job->at.end + sorting)), 1);
    job->workers.member_bytes = LF_CACHE_LINE + job->at.end;
    int64_t spare = allowed - job->workers.size * (job->at.end + sorting);
    if ((job->workers.size == 1 || plan->segments.offsets) &&
        job->list_items < length / LF_TOPK_SLOTTED_PART + LF_TOPK_HELD_KEYS)
        job->slot_items =
            LF_MINIMUM(2 * job->list_items, LF_MAXIMUM(spare, 0) / (job->word_size + 8));
}

/* Plans a sort of pairs that has a line for each worker. It needs spare memory only for lines that
 * are long; with short ones, more lines make sure of as many threads. */
static lf_status plan_sort(lf_context *context, lf_topk_job *job) {
    lf_sort_plan *sort = &job->sorting;
    int64_t length = sort->along.length, size = job->word_size, index_size = sizeof(int64_t);
    bool is_long = length > LF_SORT_RANKED_ITEMS;
    int64_t lines =
        job->workers.size * (is_long || job->workers.size == 1
                                 ? 1
                                 : LF_THREAD_BYTES / LF_SORT_COST / LF_SORT_BATCH_ITEMS);
    *sort = (lf_sort_plan){.type = size == 8 ? LF_I64 : LF_I32,
                           .key_size = job->word_size,
                           .payload = LF_PAYLOAD_VALUES,
                           .value_size = index_size,
                           .value_alignment = sizeof(int64_t),
                           .sorted_keys = is_long ? job->workers.members : nullptr,
                           .along = {length, {size, size, index_size, index_size}},
                           .lines = {1, {{lines}}},
                           .line_count = lines};
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        sort->lines.axes[0].strides[operand] = length * sort->along.strides[operand];
    LF_TRY(lf_sort_order_from(sort->type, false, 0, 0, &sort->order));
    LF_TRY(lf_sort_job_make(context, sort, &job->sort, &job->sorters));
    job->sort.prefetches &= is_long;
    job->workers.size =
        job->sort.shares_lines ? 1 : LF_MINIMUM(job->workers.size, job->sorters.size);
    return LF_OK;
}

static lf_status run(lf_context *context, lf_topk_job *job) {
    const lf_topk_plan *plan = job->plan;
    LF_TRY(plan_sort(context, job));
    if (context->dry_run)
        return LF_OK;
    if (plan->segments.offsets && !plan->segments.counted)
        return lf_topk_segments(job);
    LF_TRY(lf_topk_check_data(plan));
    lf_topk_lines(job);
    return LF_OK;
}

lf_status lf_topk_cpu(lf_context *context, const lf_topk_plan *plan) {
    static const lf_topk_kernels *const kernels[][LF_ISA_COUNT] = {LF_ISA_LIST(lf_topk_sift_u32),
                                                                   LF_ISA_LIST(lf_topk_sift_u64)};
    bool wide = plan->key_size == 8;
    lf_topk_job job = {plan, kernels[wide][context->cpu.isa], .word_size = wide ? 8 : 4,
                       .least = wide ? INT64_MIN : INT32_MIN,
                       .greatest = wide ? INT64_MAX : INT32_MAX};
    int64_t keys = plan->along.length * (plan->segments.offsets ? 1 : plan->line_count);
    int64_t places = plan->line_count * (lf_topk_places(plan) + LF_TOPK_SPARE_CANDIDATES);
    job.scanners = lf_team_for(context, keys * LF_TOPK_COST + places * LF_TOPK_PLACE_COST);
    job.scanners.member_bytes = LF_CACHE_LINE;
    plan_lists(&job);
    plan_workers(&job);

    int64_t used = job.workers.size * job.workers.member_bytes;
    int64_t queues = reserve(&used, job.scanners.size * job.scanners.member_bytes);
    int64_t words = reserve(&used, job.slot_items * job.word_size);
    int64_t indices = reserve(&used, job.slot_items * (int64_t)sizeof(int64_t));
    lf_held_scratch held;
    LF_TRY(lf_scratch_hold(context, (size_t)used, &held));
    char *memory = job.workers.members = held.memory;
    job.scanners.members = memory + queues;
    job.slots = (lf_topk_list){memory + words, (int64_t *)(memory + indices)};
    lf_status status = run(context, &job);
    lf_scratch_let_go(context, &held);
    return status;
}
