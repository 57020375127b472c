/* What all the kernels of the sort by rows are told, and their shared memory. */
#include "ops/sort/gpu/rows/launch.h"

static const char *const kernel_names[] = {[LF_SORT_ROWS] = "sort_rows",
                                           [LF_SORT_BOXES] = "sort_boxes",
                                           [LF_SORT_SEGMENTS] = "sort_segments",
                                           [LF_MERGE_RUNS] = "merge_runs",
                                           [LF_PARTITION_SEGMENTS] = "partition_segments"};
static lf_module narrow = {"sort_rows_tiles_u32", kernel_names};
static lf_module wide = {"sort_rows_tiles_u64", kernel_names};

lf_module *lf_sort_module(const lf_sort_job *job) {
    return job->key_size == sizeof(uint64_t) ? &wide : &narrow;
}

static uint32_t staged_bytes(uint32_t places, uint32_t size) {
    return (uint32_t)lf_round_up((int64_t)places * size, sizeof(uint32_t[4]));
}

int32_t lf_sort_lay_out(lf_sort_job *job, lf_sort_kernel kernel, uint32_t slots, uint32_t level) {
    bool merges = kernel == LF_MERGE_RUNS;
    /* A merger's last thread runs past its end. */
    uint32_t places = merges ? slots + LF_MERGE_EACH + 1 : lf_slot_place(slots);
    uint32_t numbers = staged_bytes(places, LF_MAXIMUM(job->key_size, sizeof(uint32_t)));
    bool carries = merges || job->payload == LF_PAYLOAD_VALUES;
    uint32_t carried = carries ? staged_bytes(places, job->value_unit) : 0;
    uint32_t exchange =
        !merges && 1U << level > LF_WARP * LF_ROW_SLOTS ? LF_TILE_SLOTS / 2 * sizeof(uint32_t) : 0;
    job->sources = 0;
    job->stage = 0;
    if (!merges && job->keys_alone && !job->order.floating)
        return (int32_t)LF_MAXIMUM(numbers, exchange);
    job->stage = staged_bytes(places, sizeof(uint16_t));
    job->exchange = job->stage + numbers;
    return (int32_t)(job->stage + LF_MAXIMUM(numbers + exchange, carried));
}

lf_sort_job lf_sort_job_for(const lf_processor *processor, const lf_sort_plan *plan) {
    lf_sort_job job = {
        .order = plan->order,
        .data = {(char *)plan->keys, plan->sorted_keys, (char *)plan->values, plan->sorted_values},
        .along = plan->along,
        .value_size = plan->value_size,
        .key_size = plan->key_size,
        .value_unit = plan->value_size ? LF_MINIMUM(plan->value_alignment, sizeof(uint64_t)) : 1,
        .payload = plan->payload,
        .partial = plan->order.bits < 8 * plan->key_size,
        .levels = (uint32_t)lf_log2_up(LF_TILE_SLOTS)};
    job.keys_alone =
        plan->payload == LF_PAYLOAD_NONE && plan->key_size <= sizeof(uint32_t) && !job.partial;
    if (lf_sort_lay_out(&job, LF_SORT_SEGMENTS, LF_TILE_SLOTS, job.levels) >
        processor->shared_bytes - LF_SORT_TABLE_BYTES)
        job.levels--;
    return job;
}

void lf_sort_redirect(lf_sort_job *job, lf_axes *lines, int operand, char *data) {
    int64_t stride = operand < LF_VALUES ? job->key_size : job->value_size;
    job->data[operand] = data;
    job->along.strides[operand] = stride;
    stride *= job->along.length;
    for (int32_t axis = lines->count - 1; axis >= 0; axis--) {
        lines->axes[axis].strides[operand] = stride;
        stride *= lines->axes[axis].length;
    }
}
