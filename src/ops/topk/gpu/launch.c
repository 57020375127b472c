/* Gives each line to a lane, a warp, a block or several blocks, and sizes their memory. */
#include "ops/topk/gpu/launch.h"

#include "backend/launch.h"
#include "core/error.h"
#include "ops/common/gpu/header.h"

#include <inttypes.h>

typedef enum team { LANES, WARPS, BLOCKS } team;
enum { TAKE_LINES, TAKE_SORTED };

static const char *const kernel_names[][2] = {
    {"take_by_lanes", "take_sorted"}, {"take_by_warps"}, {"take_by_blocks"}};
static lf_module modules[][2] = {{{"topk_lanes_entries_u32", kernel_names[LANES]},
                                  {"topk_lanes_entries_u64", kernel_names[LANES]}},
                                 {{"topk_warps_entries_u32", kernel_names[WARPS]},
                                  {"topk_warps_entries_u64", kernel_names[WARPS]}},
                                 {{"topk_blocks_entries_u32", kernel_names[BLOCKS]},
                                  {"topk_blocks_entries_u64", kernel_names[BLOCKS]}}};

/* A block counts its keys in 32 bits. */
static constexpr int64_t LONGEST_PART = 1 << 30;

static_assert(LF_MOST_SHARED * sizeof(lf_topk_turns) <= sizeof(uint32_t[LF_HEADER_COUNTERS]));

static bool is_wide(const lf_topk_plan *plan) {
    return plan->key_size == sizeof(uint64_t) || plan->along.length > INT32_MAX;
}

static uint32_t entry_bytes(const lf_topk_plan *plan) { return is_wide(plan) ? 16 : 8; }

static uint32_t largest_capacity(const lf_processor *processor, const lf_topk_plan *plan) {
    uint32_t capacity = LF_BLOCK_CAPACITY;
    while ((int32_t)lf_topk_team_bytes(capacity, entry_bytes(plan)) + LF_TABLE_BYTES >
           processor->shared_bytes)
        capacity -= LF_TEAM_BLOCK;
    return capacity;
}

bool lf_topk_suits_sort(const lf_processor *processor, const lf_topk_plan *plan) {
    int64_t capacity = largest_capacity(processor, plan), length = plan->along.length;
    int64_t k = LF_MINIMUM(plan->k, length);
    return !plan->last_only && length > capacity && k > capacity / 2 &&
           (k > LF_MOST_WINDOWS * capacity / 2 || k > length / LF_SORTED_SHARE);
}

static lf_status launch(lf_context *context, const lf_topk_job *job, team which, int64_t blocks) {
    static const int32_t threads[] = {LF_LANE_BLOCK, LF_WARPS_BLOCK, LF_TEAM_BLOCK};
    static const uint32_t teams[] = {0, LF_WARPS_BLOCK / LF_WARP, 1};
    uint32_t bytes = teams[which] * lf_topk_team_bytes(job->capacity, entry_bytes(&job->plan));
    return lf_launch(context, &modules[which][is_wide(&job->plan)], TAKE_LINES,
                     (lf_grid){blocks, threads[which], (int32_t)bytes}, job, sizeof *job);
}

lf_status lf_topk_by_lanes(lf_context *context, const lf_topk_job *job) {
    return launch(context, job, LANES, lf_divide_up(job->plan.line_count, LF_LANE_BLOCK));
}

static lf_status launch_warps(lf_context *context, lf_topk_job *job) {
    int64_t blocks = lf_divide_up(job->plan.line_count, LF_WARPS_BLOCK / LF_WARP);
    int64_t resident = (int64_t)context->processor->info.units * LF_WARPS_BLOCKS_PER_UNIT;
    job->capacity = (uint32_t)job->warp_capacity;
    return launch(context, job, WARPS, LF_MINIMUM(blocks, job->lists ? 4 * resident : INT32_MAX));
}

static lf_status launch_blocks(lf_context *context, lf_topk_job *job, int64_t blocks) {
    const lf_topk_plan *plan = &job->plan;
    bool roomy = plan->k > LF_BLOCK_LEAST_CAPACITY / 8;
    job->capacity = LF_MINIMUM(largest_capacity(context->processor, plan),
                               roomy ? LF_BLOCK_CAPACITY : LF_BLOCK_LEAST_CAPACITY);
    return launch(context, job, BLOCKS, blocks);
}

static void size_warps(const lf_processor *processor, lf_topk_job *job) {
    const lf_topk_plan *plan = &job->plan;
    int64_t length = plan->along.length, teams = LF_WARPS_BLOCK / LF_WARP;
    int64_t most = (plan->last_only ? LF_WARP_KTH_CAPACITY : LF_WARP_CAPACITY) >> is_wide(plan);
    while (teams * lf_topk_team_bytes((uint32_t)most, entry_bytes(plan)) + LF_TABLE_BYTES >
           processor->shared_bytes)
        most -= LF_WARP;
    job->warp_length =
        LF_MINIMUM(length, lf_topk_has_offsets(plan) ? LF_WARP_SEGMENT_LENGTH : LF_WARP_LENGTH);
    int64_t spare = job->warp_length / LF_WARP_SPARE_SHARE;
    int64_t wanted =
        plan->last_only ? most : LF_WARP_SLOTS_PER_RANK * LF_MINIMUM(plan->k, length) + spare;
    wanted = LF_MINIMUM(LF_MINIMUM(LF_MAXIMUM(wanted, LF_WARP_LEAST_CAPACITY), most), length);
    job->warp_capacity = lf_round_up(LF_MAXIMUM(wanted, 1), LF_WARP);
    job->warp_k = plan->last_only
                      ? plan->k
                      : (job->warp_capacity - spare / 2) * 2 / (2 * LF_WARP_SLOTS_PER_RANK - 1);
}

static int64_t resident_blocks(const lf_context *context, const lf_topk_plan *plan) {
    int64_t each = is_wide(plan) ? 1 : LF_TEAM_BLOCKS_PER_UNIT;
    return LF_MINIMUM(context->processor->info.units * each, LF_MOST_SHARED);
}

/* Gets the scratch of `boards` shared lines and the job's parts, after `first` bytes. */
static lf_status provide(lf_context *context, lf_topk_job *job, int64_t boards, int64_t first,
                         char **memory) {
    if (boards > LF_MOST_SHARED)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "keys has lines of %" PRId64 ", and too many such for a GPU",
                       job->plan.along.length);
    first = lf_round_up(first, LF_TOPK_BOARD_BYTES);
    int64_t board_bytes = boards * (int64_t)(LF_TOPK_BOARD_BYTES + sizeof(uint64_t[LF_BLOCK_BINS]));
    int64_t room_bytes =
        job->gathers ? 0 : (int64_t)job->most_parts * job->room * entry_bytes(&job->plan);
    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, (size_t)(first + board_bytes + room_bytes), &scratch));
    job->turns = (lf_topk_turns *)((lf_scratch_header *)scratch.header)->arrivals;
    *memory = scratch.body;
    job->boards = *memory + first;
    job->candidates = job->gathers ? job->candidates : job->boards + board_bytes;
    return LF_OK;
}

static lf_status search_rows(lf_context *context, lf_topk_job *job) {
    const lf_topk_plan *plan = &job->plan;
    int64_t length = plan->along.length, lines = plan->line_count, parts = 1;
    if (lf_topk_suits_warp(job, length, plan->k) &&
        length <= LF_MAXIMUM(lines * LF_WARP_KEYS_PER_LINE, LF_WARP_DIRECT))
        return launch_warps(context, job);
    if (length >= LF_SHORTEST_SHARED)
        parts = LF_MAXIMUM(
            LF_MINIMUM(resident_blocks(context, plan) / lines, length / LF_SHORTEST_PART),
            lf_divide_up(length, LONGEST_PART));
    job->parts_each = (uint32_t)parts;
    if (parts > 1) {
        int64_t room = 4 * lf_topk_places(plan) + length / LF_ROOM_SHARE + LF_BLOCK_CAPACITY;
        job->most_parts = (uint32_t)(lines * parts);
        job->room = (uint32_t)lf_divide_up(LF_MINIMUM(room, LONGEST_PART), parts);
        LF_TRY(provide(context, job, lines, 0, &(char *){}));
    }
    return launch_blocks(context, job, lines * parts);
}

static lf_status search_segments(lf_context *context, lf_topk_job *job) {
    const lf_topk_plan *plan = &job->plan;
    int64_t length = plan->along.length, resident = resident_blocks(context, plan);
    int64_t places = LF_MINIMUM(lf_topk_places(plan), length);
    if (plan->line_count > INT32_MAX)
        return LF_FAIL(LF_ERROR_ARGUMENT, "offsets has %" PRId64 " segments; a GPU takes 2^31 - 1",
                       plan->line_count);
    job->part_length = LF_MAXIMUM(lf_divide_up(length, 2 * resident), LF_SHORTEST_SHARED / 2);
    job->part_length = LF_MINIMUM(LF_MAXIMUM(job->part_length, 64 * places), LONGEST_PART);
    job->most_parts = (uint32_t)(length / job->part_length);
    job->room = (uint32_t)LF_MINIMUM(2 * places + job->part_length / LF_ROOM_SHARE,
                                     LONGEST_PART / (2 * LF_MOST_SHARED + 1));
    int64_t parts_start = sizeof(lf_topk_lists);
    int64_t list_start = parts_start + job->most_parts * (int64_t)sizeof(lf_topk_part);
    char *memory;
    LF_TRY(provide(context, job, job->most_parts / 2,
                   list_start + plan->line_count * (int64_t)sizeof(uint32_t), &memory));
    job->lists = (lf_topk_lists *)memory;
    job->parts = (lf_topk_part *)(memory + parts_start);
    job->listed = (uint32_t *)(memory + list_start);
    LF_TRY(lf_zero(context, job->lists, sizeof *job->lists));
    LF_TRY(lf_topk_by_lanes(context, job));
    LF_TRY(launch_warps(context, job));
    return length > job->warp_capacity ? launch_blocks(context, job, resident) : LF_OK;
}

lf_status lf_topk_job_for(lf_context *context, const lf_topk_plan *plan, lf_topk_job *job) {
    int output = plan->indices ? LF_TOPK_INDICES : LF_TOPK_VALUES;
    *job = (lf_topk_job){*plan, lf_topk_numbering_for(&plan->order, plan->key_size)};
    job->across = lf_spacing(plan->lines.axes[plan->lines.count - 1].strides[output]) <
                  lf_spacing(plan->along.strides[output]);
    return lf_context_fault_word(context, &job->fault);
}

lf_status lf_topk_search(lf_context *context, lf_topk_job *job) {
    size_warps(context->processor, job);
    return (lf_topk_has_offsets(&job->plan) ? search_segments : search_rows)(context, job);
}

bool lf_topk_plan_gathering(const lf_context *context, lf_topk_job *job) {
    const lf_topk_plan *plan = &job->plan;
    int64_t length = plan->along.length, capacity = largest_capacity(context->processor, plan);
    if (plan->last_only || plan->segments.offsets || is_wide(plan) ||
        plan->k <= LF_SHARED_WINDOWS * capacity / 2 || plan->k > length / LF_GATHERED_SHARE ||
        plan->line_count > LF_MOST_SHARED)
        return false;
    /* A part's candidates should fit its shared memory. */
    int64_t parts = LF_MAXIMUM(
        lf_divide_up(2 * plan->k, capacity),
        LF_MINIMUM(resident_blocks(context, plan) / plan->line_count, length / LF_SHORTEST_PART));
    job->gathers = true;
    job->parts_each = (uint32_t)parts;
    job->room = (uint32_t)lf_divide_up(2 * plan->k, parts);
    return true;
}

lf_status lf_topk_gather(lf_context *context, lf_topk_job *job) {
    LF_TRY(provide(context, job, job->plan.line_count, 0, &(char *){}));
    return launch_blocks(context, job, job->plan.line_count * job->parts_each);
}

lf_status lf_topk_take_sorted(lf_context *context, const lf_topk_job *job) {
    const lf_topk_plan *plan = &job->plan;
    lf_grid grid = {plan->line_count * lf_divide_up(plan->k, LF_BLOCK), LF_BLOCK};
    return lf_launch(context, &modules[LANES][is_wide(plan)], TAKE_SORTED, grid, job, sizeof *job);
}
