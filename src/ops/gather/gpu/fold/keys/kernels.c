/* The steps before and after the sort of a scatter's indices: see ../arguments.h. */
#include "core/type.h"
#include "ops/gather/gpu/fold/keys.h"
#include "ops/gather/gpu/spot.h"

enum { BATCH = LF_KEYS_BATCH };

LF_DEVICE uint64_t key_of(const lf_index_source *source, uint64_t index) {
    return LF_MINIMUM(index, source->length);
}

/* Whether a key is below the one before it in its line. */
LF_DEVICE bool falls(const lf_keys_arguments *job, spot at, const uint64_t *indices) {
    const lf_sweep *sweep = &job->sweep;
    int64_t back = sweep->axes[sweep->along].strides[LF_INDICES];
    bool fallen = false;
    LF_UNROLL
    for (int32_t i = 0; i < BATCH; i++)
        if (i < at.steps && ahead(sweep, &at, LF_MARK, i) > 0) {
            uintptr_t before = ahead(sweep, &at, LF_INDICES, i) - (uintptr_t)back;
            fallen |= key_of(&job->source, index_at(before, job->source.wide)) >
                      key_of(&job->source, indices[i]);
        }
    return fallen;
}

LF_KERNEL(fold_keys, LF_BLOCK, lf_keys_arguments) {
    const lf_keys_arguments *job = &arguments;
    const lf_sweep *sweep = &job->sweep;
    bool fallen = false;
    lf_await_earlier_kernels();
    int64_t used = count_in_use(&job->source.count, job->keys.length, job->source.fault);
    LF_ROLLED
    for (spot at = first_spot(sweep, used); at.steps > 0; advance(sweep, &at, BATCH)) {
        uint64_t indices[BATCH];
        load_indices(&job->source, sweep, &at, BATCH, indices);
        if (job->keys.disorder && !fallen)
            fallen = falls(job, at, indices);
        check_indices(&job->source, sweep, &at, BATCH, indices);
        LF_UNROLL
        for (int32_t i = 0; i < BATCH; i++)
            if (i < at.steps)
                store_at(ahead(sweep, &at, LF_TABLE, i), job->keys.wide ? 8 : 4,
                         key_of(&job->source, indices[i]));
    }
    uint64_t voters = lf_warp_ballot(fallen, LF_WARP);
    if (voters && lf_lane_index() % LF_WARP == 0 && *job->keys.disorder == 0)
        *job->keys.disorder = used;
}

/* A thread for each cell. A long run reaches half a cell to one side at least. */
LF_KERNEL(fold_extents, LF_BLOCK, lf_fold_keys) {
    enum { HALF = LF_FOLD_TERMS / 2 };
    const lf_fold_keys *keys = &arguments;
    int64_t cell = (int64_t)lf_block_index() * LF_BLOCK + lf_thread_index();
    lf_await_earlier_kernels();
    if (cell >= keys->cells)
        return;
    int64_t line = cell / keys->cells_per_line, used = lf_count_in_use(&keys->count, keys->length);
    int64_t first = (cell - line * keys->cells_per_line) * LF_FOLD_TERMS;
    const char *sorted = sorted_keys(keys) + (line * keys->length << (keys->wide ? 3 : 2));
    lf_fold_extent run = {};
    if (first < used) {
        uint64_t key = key_at(keys, sorted, first);
        bool before = first > 0 && key_at(keys, sorted, first - HALF) == key;
        bool after = first + HALF < used && key_at(keys, sorted, first + HALF) == key;
        LF_ROLLED
        for (int64_t step = before || after ? 1LL << lf_log2_up(used + 1) >> 1 : 0; step > 0;
             step /= 2) {
            uint64_t low = key_at(keys, sorted, LF_MINIMUM(run.begin + step, used) - 1);
            uint64_t high = key_at(keys, sorted, LF_MINIMUM(run.end + step, used) - 1);
            run.begin += low < key ? step : 0;
            run.end = high <= key ? LF_MINIMUM(run.end + step, used) : run.end;
        }
    }
    keys->extents[cell] = run;
}
