/* Plans and queues the two kernels of a radix sort. */
#include "backend/launch.h"
#include "core/arithmetic.h"
#include "core/error.h"
#include "ops/common/parts.h"
#include "ops/sort/gpu/buckets/buckets.h"
#include "ops/sort/gpu/radix/arguments.h"
#include "ops/sort/gpu/radix/radix.h"

static const char *const kernel_names[] = {
    [LF_RADIX_SURVEY] = "radix_survey",
    [LF_RADIX_STEPS] = "radix_steps",
};

static lf_module modules[] = {
    {"radix_keys_u8", kernel_names},
    {"radix_keys_u16", kernel_names},
    {"radix_keys_u32", kernel_names},
    {"radix_keys_u64", kernel_names},
};

bool lf_radix_takes(const lf_sort_plan *plan) {
    const int64_t *strides = plan->along.strides;
    return plan->line_count == 1 && (!plan->segments.offsets || plan->segments.counted) &&
           plan->along.length >= LF_RADIX_SHORTEST && strides[LF_KEYS] == plan->key_size &&
           (!plan->sorted_keys || strides[LF_SORTED_KEYS] == plan->key_size) &&
           (!plan->values || strides[LF_VALUES] == plan->value_size) &&
           strides[LF_SORTED_VALUES] == plan->value_size;
}

bool lf_radix_suits_rows(const lf_sort_plan *plan) {
    return plan->along.length >= LF_RADIX_ROW_KEYS(plan->key_size);
}

static lf_radix_cargo choose_cargo(const lf_sort_plan *plan, bool widens) {
    if (plan->payload == LF_PAYLOAD_NONE)
        return LF_CARGO_NONE;
    if (widens || (plan->value_size == 4 && plan->value_alignment == 4))
        return LF_CARGO_4;
    return plan->value_size == 8 && plan->value_alignment == 8 ? LF_CARGO_8 : LF_CARGO_PLACE;
}

/* Tiles are as large as shared memory allows, unless the GPU would idle in the last turn. */
static lf_grid plan_steps(const lf_processor *processor, uint32_t key_size,
                          lf_radix_arguments *job) {
    int64_t threads = LF_RADIX_THREADS(key_size), units = processor->info.units;
    int64_t items = job->segments.items;
    int64_t fixed =
        lf_radix_fixed_bytes((uint32_t)threads, (uint32_t)processor->info.wave_size) +
        (LF_RADIX_GROUP * processor->info.wave_size + LF_RADIX_REACH) * (int64_t)sizeof(uint64_t);
    int64_t slot_bytes = threads * (key_size + lf_cargo_bytes(job->cargo));
    int64_t room = LF_MINIMUM(processor->shared_bytes, LF_RADIX_BLOCK_BYTES);
    int64_t most = LF_MINIMUM((room - fixed) / slot_bytes / LF_RADIX_GROUP * LF_RADIX_GROUP,
                              LF_RADIX_MOST_EACH(key_size));
    int64_t slots = lf_divide_up(items, threads * units * LF_RADIX_SPREAD);
    int64_t each = lf_round_up(lf_divide_up(slots, lf_divide_up(slots, most)), LF_RADIX_GROUP);
    job->each = (uint32_t)each;
    job->mean_run = job->cargo == LF_CARGO_NONE ? LF_RADIX_MEAN_RUN : LF_RADIX_MEAN_RUN_OF_PAIRS;
    job->key_stage_bytes = (uint32_t)(each * threads * key_size);
    job->stretch =
        (uint32_t)lf_log2_up(LF_MINIMUM(units * LF_RADIX_STRETCH, LF_RADIX_LONGEST_STRETCH));
    int64_t blocks =
        LF_MINIMUM(lf_divide_up(items, each * threads), units * LF_RADIX_BLOCKS(key_size));
    /* Blocks that start early would crowd onto whichever multiprocessors are free first. */
    int64_t bytes = LF_MAXIMUM(fixed + each * slot_bytes,
                               processor->shared_bytes / (lf_divide_up(blocks, units) + 1) + 1024);
    return (lf_grid){blocks, (int32_t)threads, (int32_t)bytes};
}

static lf_grid plan_survey(const lf_processor *processor, uint32_t key_size,
                           lf_radix_arguments *job) {
    int32_t bytes = (int32_t)(lf_survey_words(key_size) * sizeof(uint32_t));
    int64_t items = job->segments.items, units = processor->info.units;
    job->columns = items > units * LF_SURVEY_SHARE ? LF_SURVEY_COLUMNS : LF_SURVEY_FEW_COLUMNS;
    while (bytes * (int32_t)job->columns + LF_SURVEY_SPARE_BYTES > processor->shared_bytes)
        job->columns /= 2;
    int64_t most = (UINT16_MAX * job->columns) / LF_SURVEY_THREADS * LF_SURVEY_THREADS;
    int64_t blocks = lf_round_up(lf_divide_up(items, most), units);
    job->share =
        LF_MAXIMUM(lf_round_up(lf_divide_up(items, blocks), LF_SURVEY_THREADS), LF_SURVEY_SHARE);
    return (lf_grid){lf_divide_up(items, job->share), LF_SURVEY_THREADS,
                     bytes * (int32_t)job->columns + LF_SURVEY_SPARE_BYTES};
}

static lf_status provide_scratch(lf_context *context, const lf_sort_plan *plan,
                                 lf_radix_arguments *job) {
    int64_t items = plan->along.length, used = sizeof(lf_radix_control);
    int64_t tile = job->each * LF_RADIX_THREADS(plan->key_size);
    int64_t slack = plan->key_size < LF_RADIX_MENDED_SIZE ? 0 : tile / LF_RADIX_SLACK_PARTS;
    int64_t tiles = lf_divide_up(items, tile - slack);
    int64_t turns = job->in_place || plan->order.bits > LF_RADIX_BITS ? items : 0;
    uintptr_t counts =
        (uintptr_t)lf_set_aside(&used, tiles * LF_RADIX * (int64_t)sizeof *job->counts);
    uintptr_t bands = (uintptr_t)lf_set_aside(&used, lf_divide_up(tiles, LF_RADIX_BAND) * 2 *
                                                         LF_RADIX * (int64_t)sizeof *job->bands);
    uintptr_t origins = (uintptr_t)lf_set_aside(&used, ((tiles >> job->stretch) + 1) * LF_RADIX *
                                                           (int64_t)sizeof *job->origins);
    job->board_bytes = used - (int64_t)counts;
    uintptr_t dropped =
        (uintptr_t)lf_set_aside(&used, job->drops_keys ? turns * plan->key_size : 0);
    uintptr_t keys = (uintptr_t)lf_set_aside(&used, turns * plan->key_size);
    uintptr_t values = (uintptr_t)lf_set_aside(&used, turns * plan->value_size);
    int64_t table_bytes = lf_bucket_table_bytes(context->processor, plan);
    uintptr_t tables = (uintptr_t)lf_set_aside(&used, table_bytes);

    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, (size_t)used, &scratch));
    uintptr_t body = (uintptr_t)scratch.body;
    job->header = scratch.header;
    job->control = scratch.body;
    job->counts = (uint16_t *)(body + counts);
    job->bands = (uint32_t *)(body + bands);
    job->origins = (uint64_t *)(body + origins);
    job->failures = table_bytes ? (uint32_t *)(body + tables) : nullptr;
    job->keys = (lf_radix_buffers){(uintptr_t)plan->keys,
                                   job->drops_keys ? body + dropped : (uintptr_t)plan->sorted_keys,
                                   body + keys};
    if (plan->payload != LF_PAYLOAD_NONE)
        job->values = (lf_radix_buffers){(uintptr_t)plan->values, (uintptr_t)plan->sorted_values,
                                         body + values};
    return LF_OK;
}

lf_status lf_radix_sort(lf_context *context, const lf_sort_plan *plan) {
    lf_radix_arguments job = {.order = plan->order,
                              .segments = plan->segments,
                              .value_size = plan->value_size,
                              .value_unit = plan->value_alignment == 8 ? 4 : plan->value_alignment,
                              .in_place = plan->keys == plan->sorted_keys ||
                                          (plan->values && plan->values == plan->sorted_values),
                              .drops_keys = !plan->sorted_keys,
                              .widens = plan->payload == LF_PAYLOAD_INDICES &&
                                        plan->value_size == 8 && plan->along.length <= 1LL << 32};
    job.segments.items = plan->along.length;
    job.team_levels =
        (uint32_t)lf_log2_up(LF_MINIMUM(plan->value_size / job.value_unit, LF_RADIX_WIDEST_TEAM));
    job.cargo = choose_cargo(plan, job.widens);
    lf_grid survey = plan_survey(context->processor, plan->key_size, &job);
    lf_grid steps = plan_steps(context->processor, plan->key_size, &job);
    LF_TRY(lf_context_fault_word(context, &job.fault));
    LF_TRY(provide_scratch(context, plan, &job));
    if (job.failures) {
        lf_bucket_memory memory = {
            {job.header, (void *)job.failures}, job.keys.output, job.keys.spare, job.values.spare};
        LF_TRY(lf_bucket_sort(context, plan, memory));
    }
    lf_module *module = &modules[lf_log2_up(plan->key_size)];
    LF_TRY(lf_launch(context, module, LF_RADIX_SURVEY, survey, &job, sizeof job));
    return lf_launch(context, module, LF_RADIX_STEPS, steps, &job, sizeof job);
}
