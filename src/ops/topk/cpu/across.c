/* Short lines with a small k. Each line has a lane of a vector, and all insert their keys together
 * into a sorted list in registers:
 *
 *     lane          0  1  2  3
 *     keys at 0     a0 b0 c0 d0       a tile of words, with a row for each place in the lines
 *     keys at 1     a1 b1 c1 d1
 */
#include "ops/common/boxes.h"
#include "ops/topk/cpu/job.h"

/* `pitch` is that of the tile's rows, in bytes. */
static void fill_tile(const lf_topk_worker *worker, const lf_topk_run *run, char *tile,
                      int64_t pitch) {
    const lf_topk_job *job = worker->job;
    int64_t length = job->plan->along.length, lanes = job->sort.words->lanes;
    int64_t across = lf_innermost(&job->lines)->strides[LF_TOPK_KEYS];
    if (across != length * run->stride) {
        for (int64_t place = 0; place < length; place++)
            lf_topk_encode(job, tile + place * pitch,
                           (lf_topk_keys){run->keys + place * run->stride, across, run->lines});
        return;
    }
    char *rows = worker->memory + job->at.held;
    lf_topk_encode(job, rows, (lf_topk_keys){run->keys, run->stride, run->lines * length});
    job->sort.words->transpose(tile, pitch, rows, length * job->word_size,
                               LF_MAXIMUM(run->lines, lanes), LF_MAXIMUM(length, lanes));
}

/* Writes one place of one output. `size` is a constant, and so is whether it takes keys. */
LF_INLINE void write_as(uint32_t size, bool takes_keys, const lf_topk_job *job,
                        const lf_topk_run *run, int64_t place, const int32_t *indices) {
    const lf_topk_plan *plan = job->plan;
    const int64_t *steps = lf_innermost(&job->lines)->strides;
    int operand = takes_keys ? LF_TOPK_VALUES : LF_TOPK_INDICES;
    char *output = (takes_keys ? plan->values : plan->indices) + run->start.of[operand] +
                   place * plan->along.strides[operand];
    const char *keys = run->keys;
    int64_t step = steps[operand], across = steps[LF_TOPK_KEYS], stride = run->stride,
            lines = run->lines;
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int64_t line = 0; line < lines; line++)
        lf_store_bits(output + line * step, size,
                      takes_keys ? lf_load_bits(keys + line * across + indices[line] * stride, size)
                                 : (uint64_t)indices[line]);
}

void lf_topk_take_across(const lf_topk_worker *worker, const lf_topk_run *run) {
    const lf_topk_job *job = worker->job;
    const lf_topk_plan *plan = job->plan;
    char *tile = worker->memory + job->at.panel;
    int32_t *ranked = (int32_t *)(worker->memory + job->at.ranked);
    int32_t pitch = (int32_t)lf_topk_tile_pitch(job);
    fill_tile(worker, run, tile, (int64_t)pitch * job->word_size);
    job->kernels->insert(ranked, tile, pitch, (int32_t)run->lines, (int32_t)plan->along.length,
                         (int32_t)plan->k);
    for (int64_t place = 0; place < lf_topk_places(plan); place++) {
        const int32_t *indices = ranked + (plan->last_only ? plan->k - 1 : place) * pitch;
        switch (plan->values ? plan->key_size : 0) {
        case 1: write_as(1, true, job, run, place, indices); break;
        case 2: write_as(2, true, job, run, place, indices); break;
        case 4: write_as(4, true, job, run, place, indices); break;
        case 8: write_as(8, true, job, run, place, indices); break;
        default:
        }
        if (plan->index_size == 8)
            write_as(8, false, job, run, place, indices);
        else if (plan->index_size == 4)
            write_as(4, false, job, run, place, indices);
    }
}
