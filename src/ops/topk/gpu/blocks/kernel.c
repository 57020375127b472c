/* A block takes each line, or a part of it: of the rows, or of the segments that the lanes listed.
 * See team/search.h and team/share.h. */
#include "ops/topk/gpu/tuning.h"

#define TEAM LF_SLICED(LF_TEAM_BLOCK)
enum { BINS = LF_BLOCK_BINS, SPLITTERS = LF_BLOCK_SPLITTERS, DIRECT = LF_BLOCK_DIRECT };

#include "ops/topk/gpu/team/line.h"

typedef struct block_table {
    team_table team;
    uint32_t ticket;
} block_table;

static_assert(sizeof(block_table) <= LF_TABLE_BYTES);

/* The block's next work, which has no parts if there is none. Shared segments come first. */
LF_DEVICE lf_topk_part next_part(const lf_topk_job *job, block_table *table) {
    if (!job->lists) {
        uint32_t line = lf_block_index() / job->parts_each;
        return (lf_topk_part){line, line * job->parts_each, job->parts_each};
    }
    const lf_topk_lists *lists = job->lists;
    lf_await_earlier_kernels();
    if (own_rank() == 0)
        table->ticket = lf_device_add(&job->lists->tickets, 1);
    lf_block_barrier();
    uint32_t ticket = table->ticket;
    if (lists->refused || ticket >= lists->parts + lists->for_blocks)
        return (lf_topk_part){};
    if (ticket < lists->parts)
        return job->parts[ticket];
    return (lf_topk_part){job->listed[job->plan.line_count - 1 - (ticket - lists->parts)], 0, 1};
}

LF_DEVICE void take_part(const team *self, lf_topk_part part) {
    source keys;
    window wanted = open_line(self, part.line, &keys);
    /* A count or a k on the device may leave a row nothing to share. */
    bool shared = part.count > 1 && wanted.end > 0 && keys.length >= LF_SHORTEST_PART;
    if (shared)
        join_line(self, part);
    else if (part.count > 1 && lf_block_index() != part.first)
        return;
    if (!shared || self->table->with.ticket == 0)
        fill_places(self, wanted);
    write_ranks(self, (quest){keys, wanted, .shared = shared});
    if (shared)
        leave_line(self);
}

LF_KERNEL(take_by_blocks, LF_TEAM_BLOCK, lf_topk_job) {
    LF_SHARED(block_table, table);
    const lf_topk_job *job = &arguments;
    team self = team_in(job, &table->team, lf_shared_memory());
    do {
        lf_topk_part part = next_part(job, table);
        if (part.count == 0)
            break;
        take_part(&self, part);
    } while (job->lists);
}
