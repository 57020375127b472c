/* The threads and the scratch of a sort. */
#include "ops/sort/cpu/job.h"

#include "core/error.h"
#include "ops/common/boxes.h"
#include "ops/common/cpu/partition.h"

LF_ISA_DECLARE(lf_sort_key_kernels, lf_sort_keys_u32);
LF_ISA_DECLARE(lf_sort_key_kernels, lf_sort_keys_u64);
LF_ISA_DECLARE(lf_sort_word_kernels, lf_sort_words_u32);
LF_ISA_DECLARE(lf_sort_word_kernels, lf_sort_words_u64);

/* Of the 4 MiB, the rest is for rounding. */
enum { FIXED_SCRATCH_BYTES = 2900 << 10 };

static int64_t word_of(const lf_sort_job *job, uint64_t number) {
    return job->word_size == 8 ? (int64_t)number ^ INT64_MIN : (int32_t)number ^ INT32_MIN;
}

static void describe(const lf_sort_plan *plan, lf_isa isa, lf_sort_job *job) {
    static const lf_sort_key_kernels *const keys[2][LF_ISA_COUNT] = {LF_ISA_LIST(lf_sort_keys_u32),
                                                                     LF_ISA_LIST(lf_sort_keys_u64)};
    static const lf_sort_word_kernels *const words[2][LF_ISA_COUNT] = {
        LF_ISA_LIST(lf_sort_words_u32), LF_ISA_LIST(lf_sort_words_u64)};
    const lf_sort_order *order = &plan->order;
    uint64_t counted = order->floating ? order->sign | order->magnitude : order->mask;
    bool wide = plan->key_size == 8;
    *job = (lf_sort_job){plan,
                         keys[wide][isa],
                         words[wide][isa],
                         words[0][isa],
                         words[1][isa],
                         lf_mover_for(isa),
                         .bare = plan->payload == LF_PAYLOAD_NONE &&
                                 counted == ~0ULL >> (64 - 8 * plan->key_size),
                         .key_size = plan->key_size,
                         .word_size = wide ? 8 : 4,
                         .value_size = plan->value_size};
    job->sampled = job->bare && !wide;
    job->direct = job->sampled || (job->bare && job->words->lanes >= LF_SORT_LEAST_WIDE_LANES);
    job->zero = word_of(job, lf_sort_number(order, 0, plan->key_size));
    job->least = word_of(job, 0);
    job->greatest = word_of(job, order->mask);
}

static int64_t reserve(int64_t *used, int64_t bytes) {
    return lf_reserve(used, bytes + LF_SORT_SLACK_BYTES);
}

/* Everything but the panel. */
static void lay_out(lf_sort_job *job, int64_t block_bytes) {
    int64_t items = job->plan->along.length * job->plan->line_count;
    int64_t needed = LF_MAXIMUM(job->plan->along.length, LF_MINIMUM(items, LF_SORT_BATCH_ITEMS));
    job->block = job->direct ? (int32_t)(block_bytes / job->word_size) : LF_SORT_RANKED_ITEMS;
    job->leaf = job->sampled ? job->block : LF_SORT_RANKED_ITEMS;
    int64_t block = LF_MINIMUM(needed, job->block), batch = LF_MINIMUM(needed, LF_SORT_BATCH_ITEMS);
    int64_t ranked = job->sampled ? batch : LF_MINIMUM(needed, job->leaf);
    job->value_room = (int32_t)LF_MINIMUM(ranked * job->value_size, LF_SORT_VALUE_BYTES);
    lf_sort_places *at = &job->places;
    int64_t used = LF_CACHE_LINE;
    at->places = reserve(&used, batch * 4);
    at->list = reserve(&used, LF_MAXIMUM(batch * 4, sizeof(lf_segment_list)));
    at->words =
        reserve(&used, (block + LF_SORT_INTAKE_ITEMS) * job->word_size + LF_SORT_SLACK_BYTES);
    at->sorted = reserve(&used, ranked * job->word_size);
    int64_t after_stack = used;
    at->stack = reserve(&after_stack, block * job->word_size + LF_SORT_STACK_SLACK_BYTES);
    at->tags = reserve(&used, ranked * 4);
    at->ties = reserve(&used, ranked * 4 + LF_SORT_STACK_SLACK_BYTES);
    at->values = reserve(&used, job->value_room);
    at->tie_words = reserve(&used, ranked * 8);
    at->tie_stack = reserve(&used, ranked * 8 + LF_SORT_STACK_SLACK_BYTES);
    if (needed > LF_SORT_RANKED_ITEMS) {
        at->counts = reserve(&used, 8 * LF_SORT_PARTS_PER_THREAD << LF_SORT_MOST_BIN_BITS);
        at->cursors = reserve(&used, 8 * LF_SORT_MOST_BUCKETS);
        at->bucket_of = reserve(&used, 2 << LF_SORT_MOST_BIN_BITS);
    }
    used = LF_MAXIMUM(used, after_stack);
    at->keys = reserve(&used, block * job->key_size);
    at->end = used;
}

/* As many lines as make a batch and use whole cache lines, if there is room for two. */
static void add_panel(lf_sort_job *job, int32_t threads, int64_t room) {
    const lf_sort_plan *plan = job->plan;
    const lf_axis *along = &plan->along, *inner = lf_innermost(&plan->lines);
    bool gapless = true;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        gapless &= lf_magnitude(along->strides[operand]) <=
                   (operand < LF_VALUES ? job->key_size : job->value_size);
    if (job->shares_lines || lf_sort_lines_follow(plan) ||
        (gapless && along->length >= LF_SORT_LONG_ROW))
        return;
    int64_t lines =
        LF_MAXIMUM(LF_SORT_BATCH_ITEMS / along->length, LF_SORT_PANEL_ROW_BYTES / job->key_size);
    lines = LF_MINIMUM(lines, inner->length * (plan->lines.count > 1 ? inner[-1].length : 1));
    lines = LF_MINIMUM(lines, lf_divide_up(plan->line_count, threads));
    lines = LF_MINIMUM(lines, room / (along->length * (job->key_size + job->value_size)));
    if (lines < 2)
        return;
    job->panel_lines = (int32_t)lines;
    job->places.panel_keys = lf_reserve(&job->places.end, lines * along->length * job->key_size);
    job->places.panel_values =
        lf_reserve(&job->places.end, lines * along->length * job->value_size);
}

/* Returns the bytes of spare memory for so many items, and points the job at it unless it is null.
 */
static int64_t lay_out_spare(lf_sort_job *job, int64_t items, char *memory) {
    int64_t used = 0, keys = lf_reserve(&used, items * job->key_size);
    int64_t values = lf_reserve(&used, items * job->value_size);
    int64_t second = lf_reserve(&used, job->plan->sorted_keys ? 0 : items * job->key_size);
    int64_t pieces = lf_reserve(&used, job->sampled ? items / (LF_SORT_LEAST_PIECE / 2) * 4 : 0);
    if (memory) {
        job->spare = (lf_sort_side){{memory + keys, job->key_size},
                                    {job->value_size ? memory + values : nullptr, job->value_size}};
        job->second_keys = memory + second;
        job->pieces = (int32_t *)(memory + pieces);
    }
    return used;
}

lf_status lf_sort_job_make(lf_context *context, const lf_sort_plan *plan, lf_sort_job *job,
                           lf_team *team) {
    describe(plan, context->cpu.isa, job);
    int64_t length = plan->along.length, lines = plan->line_count, items = length * lines;
    int64_t copies = items * (job->key_size * (plan->sorted_keys ? 1 : 2) + job->value_size);
    job->prefetches = copies >= LF_SORT_CACHED_BYTES;
    int64_t allowed = copies + copies / 10 + FIXED_SCRATCH_BYTES;
    *team = lf_team_for(context, items * LF_SORT_COST + plan->segments.count * LF_OUTPUT_COST);

    /* Where there is too little scratch for all threads, blocks shrink first. */
    int64_t room = allowed - lay_out_spare(job, length > LF_SORT_RANKED_ITEMS ? items : 0, nullptr);
    int64_t block = LF_SORT_BLOCK_BYTES;
    lay_out(job, block);
    while (team->size * (LF_CACHE_LINE + job->places.end) > room &&
           block > LF_SORT_LEAST_BLOCK_BYTES)
        lay_out(job, block /= 2);
    int64_t threads = LF_MINIMUM(room / (LF_CACHE_LINE + job->places.end), team->size);

    bool uneven = lines < LF_SORT_TASKS_PER_THREAD * threads && lines % threads != 0;
    job->shares_lines = lines == 1 || (uneven && length >= LF_SORT_SHARED_ITEMS);
    team->size = (int32_t)(job->shares_lines ? threads : LF_MINIMUM(threads, lines));
    int64_t spare_items = length <= LF_SORT_RANKED_ITEMS ? 0
                          : job->shares_lines            ? length
                                                         : team->size * length;
    int64_t spare_bytes = lay_out_spare(job, spare_items, nullptr);
    add_panel(job, team->size,
              (allowed - spare_bytes) / team->size - job->places.end - LF_SORT_SLACK_BYTES);
    team->member_bytes = LF_CACHE_LINE + job->places.end;

    lf_scratch scratch;
    LF_TRY(
        lf_scratch_get(context, (size_t)(team->size * team->member_bytes + spare_bytes), &scratch));
    team->members = scratch.body;
    lay_out_spare(job, spare_items, team->members + team->size * team->member_bytes);
    return LF_OK;
}
