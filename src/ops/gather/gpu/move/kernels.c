/* Gather. A sweep deals out the list in units, the widest that every row is aligned to. A thread
 * loads a batch of indices, then their units, and then stores those. Long rows of narrow units are
 * dealt out in ragged words instead (word.h). */
#include "core/type.h"
#include "ops/gather/gpu/move/arguments.h"
#include "ops/gather/gpu/spot.h"
#include "ops/gather/gpu/word.h"

LF_DEVICE word filled(uint64_t fill) {
    return (word){(uint32_t)fill, (uint32_t)(fill >> 32), (uint32_t)fill, (uint32_t)(fill >> 32)};
}

LF_DEVICE spot begin(const lf_move_arguments *job) {
    const lf_sweep *sweep = &job->sweep;
    lf_await_earlier_kernels();
    return first_spot(sweep, count_in_use(&job->source.count, sweep->axes[sweep->along].length,
                                          job->source.fault));
}

LF_DEVICE void take_indices(const lf_move_arguments *job, const spot *at, int32_t batch,
                            int64_t *indices) {
    load_indices(&job->source, &job->sweep, at, batch, indices);
    LF_UNROLL
    for (int32_t i = 0; i < batch; i++)
        indices[i] -= job->winners;
}

LF_DEVICE void move_units(const lf_move_arguments *job, uint32_t size, int32_t batch) {
    const lf_sweep *sweep = &job->sweep;
    LF_ROLLED
    for (spot at = begin(job); at.steps > 0; advance(sweep, &at, batch)) {
        int64_t indices[LF_MOVE_BATCH];
        word units[LF_MOVE_BATCH];
        take_indices(job, &at, batch, indices);
        LF_UNROLL
        for (int32_t i = 0; i < batch; i++) {
            units[i] = filled(job->fill);
            if (!is_good(&job->source, indices[i]))
                continue;
            const char *unit =
                job->table + (ahead(sweep, &at, LF_TABLE, i) + indices[i] * job->source.step);
            units[i] = size == WORD_BYTES ? *(const word *)unit : filled(lf_load_bits(unit, size));
        }
        check_indices(&job->source, sweep, &at, batch, indices);
        LF_UNROLL
        for (int32_t i = 0; i < batch; i++) {
            if (job->winners ? indices[i] < 0 : i >= at.steps)
                continue;
            char *unit = job->list + ahead(sweep, &at, LF_LIST, i);
            if (size == WORD_BYTES)
                *(word *)unit = units[i];
            else
                lf_store_bits(unit, size, (uint64_t)units[i][1] << 32 | units[i][0]);
        }
    }
}

LF_KERNEL(gather_1, LF_BLOCK, lf_move_arguments) { move_units(&arguments, 1, LF_MOVE_BATCH); }
LF_KERNEL(gather_2, LF_BLOCK, lf_move_arguments) { move_units(&arguments, 2, LF_MOVE_BATCH); }
LF_KERNEL(gather_4, LF_BLOCK, lf_move_arguments) { move_units(&arguments, 4, LF_MOVE_BATCH); }
LF_KERNEL(gather_8, LF_BLOCK, lf_move_arguments) { move_units(&arguments, 8, LF_MOVE_WIDE_BATCH); }
LF_KERNEL(gather_16, LF_BLOCK, lf_move_arguments) {
    move_units(&arguments, WORD_BYTES, LF_MOVE_WIDE_BATCH);
}

LF_KERNEL(gather_ragged, LF_BLOCK, lf_move_arguments) {
    enum { BATCH = LF_MOVE_RAGGED_BATCH };
    const lf_move_arguments *job = &arguments;
    const lf_sweep *sweep = &job->sweep;
    LF_ROLLED
    for (spot at = begin(job); at.steps > 0; advance(sweep, &at, BATCH)) {
        int64_t indices[BATCH];
        transfer transfers[BATCH];
        word_pair pairs[BATCH] = {};
        take_indices(job, &at, BATCH, indices);
        LF_UNROLL
        for (int32_t i = 0; i < BATCH; i++) {
            bool good = is_good(&job->source, indices[i]);
            int64_t number = ahead(sweep, &at, LF_MARK, i), back = number * WORD_BYTES;
            int64_t to = ahead(sweep, &at, LF_LIST, i) - back;
            int64_t from =
                ahead(sweep, &at, LF_TABLE, i) - back + (good ? indices[i] : 0) * job->source.step;
            transfers[i] =
                transfer_of((uintptr_t)job->list + (uintptr_t)to,
                            (uintptr_t)job->table + (uintptr_t)from, job->row_bytes, number);
            if (good)
                pairs[i] = load_pair(transfers[i], job->low, job->high);
        }
        check_indices(&job->source, sweep, &at, BATCH, indices);
        LF_UNROLL
        for (int32_t i = 0; i < BATCH; i++)
            if (job->winners ? indices[i] >= 0 : i < at.steps)
                store_word(transfers[i], is_good(&job->source, indices[i])
                                             ? align_pair(transfers[i], pairs[i])
                                             : filled(job->fill));
    }
}
