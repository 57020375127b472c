/* Plans and queues the kernels of a bucket sort. */
#include "backend/launch.h"
#include "core/arithmetic.h"
#include "core/error.h"
#include "ops/sort/gpu/buckets/arguments.h"
#include "ops/sort/gpu/buckets/buckets.h"

static const char *const planning_names[] = {[LF_BUCKET_SAMPLE] = "bucket_sample",
                                             [LF_BUCKET_PROBE] = "bucket_probe",
                                             [LF_BUCKET_CUT] = "bucket_cut"};
static const char *const piece_names[] = {"bucket_pieces"};
static lf_module planning = {"buckets_keys_u32", planning_names};
static lf_module splits[] = {{"pieces_split_u32", piece_names},
                             {"pieces_split_tags_u32", piece_names}};
static lf_module finishes[] = {{"pieces_finish_u32", piece_names},
                               {"pieces_finish_tags_u32", piece_names}};

/* Of a bucket's number. */
static uint32_t bits_for(int64_t items) {
    return (uint32_t)lf_log2_up((int64_t)((float)items * LF_MOST_BUCKETS / (float)LF_PIECE));
}

/* A line that is given up must still be in its inputs, so both are in place or neither is. */
static bool suits(const lf_processor *processor, const lf_sort_plan *plan) {
    bool tags = plan->payload != LF_PAYLOAD_NONE;
    int64_t items = plan->along.length;
    /* The emulator stands for any GPU, and is too slow for such lines. */
    bool is_long = items >= (tags ? LF_BUCKET_LEAST_PAIRS : LF_BUCKET_LEAST_KEYS) ||
                   processor->device.kind == LF_DEVICE_EMULATOR;
    return plan->order.bits == 32 && plan->key_size == sizeof(uint32_t) &&
           (plan->payload != LF_PAYLOAD_VALUES ||
            (plan->value_size == 4 && plan->value_alignment == 4)) &&
           (!tags || (plan->keys == plan->sorted_keys) == (plan->values == plan->sorted_values)) &&
           ((uintptr_t)plan->sorted_keys | (uintptr_t)plan->sorted_values) % 16 == 0 &&
           LF_PIECE_BLOCKS * LF_PIECE_SHARED_BYTES(true, true) <= processor->shared_bytes &&
           is_long && bits_for(items) <= 2 * LF_SPLIT_BITS;
}

/* Sets aside the next table. */
static void *set_aside(uintptr_t *end, int64_t items, size_t size) {
    uintptr_t start = *end;
    *end += (uintptr_t)lf_round_up(items * (int64_t)size, 256);
    return (void *)start;
}

/* Returns the tables' end. */
static uintptr_t lay_out_tables(lf_bucket_arguments *job, int64_t items, uintptr_t end) {
    uint32_t bits = bits_for(items);
    job->low_bits = bits / 2;
    job->high_bits = LF_MAXIMUM(bits - job->low_bits, LF_FEWEST_HIGH_BITS);
    int64_t tiles = lf_divide_up(items, LF_PIECE), buckets = 1 << (job->high_bits + job->low_bits);
    job->control = set_aside(&end, 1, sizeof *job->control);
    job->tile_ends = set_aside(&end, tiles << job->high_bits, sizeof *job->tile_ends);
    job->piece_ends = set_aside(&end, buckets << job->low_bits, sizeof *job->piece_ends);
    job->piece_starts = set_aside(&end, buckets, sizeof *job->piece_starts);
    job->totals = set_aside(&end, LF_SPLIT_DIGITS, sizeof *job->totals);
    job->bands =
        set_aside(&end, lf_divide_up(tiles, LF_BAND_TILES) << job->high_bits, sizeof *job->bands);
    job->sizes = set_aside(&end, buckets, sizeof *job->sizes);
    job->probed = set_aside(&end, buckets, sizeof *job->probed);
    job->count_bytes = (uint32_t)(end - (uintptr_t)job->totals);
    return end;
}

int64_t lf_bucket_table_bytes(const lf_processor *processor, const lf_sort_plan *plan) {
    if (!suits(processor, plan))
        return 0;
    return (int64_t)lay_out_tables(&(lf_bucket_arguments){}, plan->along.length, 0);
}

lf_status lf_bucket_sort(lf_context *context, const lf_sort_plan *plan, lf_bucket_memory memory) {
    int64_t items = plan->along.length, units = context->processor->info.units;
    bool tags = plan->payload != LF_PAYLOAD_NONE;
    lf_bucket_arguments job = {
        .order = plan->order,
        .segments = plan->segments,
        .keys = {(uintptr_t)plan->keys, memory.sorted_keys, memory.spare_keys},
        .values = {(uintptr_t)plan->values, (uintptr_t)plan->sorted_values, memory.spare_values},
        .drops_keys = !plan->sorted_keys,
        .widens = plan->value_size == sizeof(int64_t),
        .sparsity = (uint32_t)LF_MINIMUM(LF_MAXIMUM(items / LF_SAMPLE_KEYS, LF_DENSEST_SAMPLE),
                                         LF_SPARSEST_SAMPLE),
        .header = memory.tables.header};
    job.segments.items = items;
    lay_out_tables(&job, items, (uintptr_t)memory.tables.body);
    lf_grid samples = {units, LF_SAMPLE_THREADS}, cuts = {1 << job.high_bits, LF_SPLIT_DIGITS};
    lf_grid pieces = {units * LF_PIECE_BLOCKS, LF_PIECE_THREADS,
                      LF_PIECE_SHARED_BYTES(tags, false)};
    lf_grid buckets = {pieces.blocks, pieces.threads, LF_PIECE_SHARED_BYTES(tags, true)};
    const struct {
        lf_module *module;
        int kernel;
        lf_grid grid;
    } launches[] = {[LF_STEP_SAMPLE] = {&planning, LF_BUCKET_SAMPLE, samples},
                    [LF_STEP_PROBE] = {&planning, LF_BUCKET_PROBE, samples},
                    [LF_STEP_HIGH] = {&splits[tags], 0, pieces},
                    [LF_STEP_CUT] = {&planning, LF_BUCKET_CUT, cuts},
                    [LF_STEP_LOW] = {&splits[tags], 0, pieces},
                    [LF_STEP_FINISH] = {&finishes[tags], 0, buckets}};
    for (job.step = LF_STEP_SAMPLE; job.step <= LF_STEP_FINISH; job.step++)
        LF_TRY(lf_launch(context, launches[job.step].module, launches[job.step].kernel,
                         launches[job.step].grid, &job, sizeof job));
    return LF_OK;
}
