/* A warp takes each line: of the rows, or of the segments that the lanes listed. See
 * team/search.h. */
#include "ops/topk/gpu/tuning.h"

#define TEAM LF_WARP_OF(LF_WARP)
enum { BINS = LF_WARP_BINS, SPLITTERS = LF_WARP_SPLITTERS, DIRECT = LF_WARP_DIRECT };

#include "ops/topk/gpu/team/line.h"

enum { TEAMS = LF_WARPS_BLOCK / LF_WARP };

static_assert(sizeof(team_table[TEAMS]) <= LF_TABLE_BYTES);

LF_KERNEL(take_by_warps, LF_WARPS_BLOCK, lf_topk_job) {
    LF_SHARED(struct { team_table of[TEAMS]; }, tables);
    const lf_topk_job *job = &arguments;
    uint32_t warp = lf_thread_index() / LF_WARP;
    team self = team_in(job, &tables->of[warp],
                        (char *)lf_shared_memory() +
                            warp * lf_topk_team_bytes(job->capacity, sizeof(entry)));
    if (job->lists)
        lf_await_earlier_kernels();
    int64_t count = !job->lists           ? job->plan.line_count
                    : job->lists->refused ? 0
                                          : job->lists->for_warps;
    LF_ROLLED
    for (int64_t i = (int64_t)lf_block_index() * TEAMS + warp; i < count;
         i += (int64_t)lf_block_count(0) * TEAMS) {
        source keys;
        window wanted = open_line(&self, job->lists ? job->listed[i] : i, &keys);
        fill_places(&self, wanted);
        write_ranks(&self, (quest){keys, wanted});
    }
}
