/* Compacts with several threads, and still reads memory once. A thread takes the next link, flags
 * it, and waits its turn to add its counts to the tally. Then it writes, from its cache. Links are
 * taken in order, so the one whose turn it is always has a thread. */
#include "backend/cpu/pool.h"

#include "ops/common/cpu/team.h"
#include "ops/select/cpu/link.h"

LF_ISA_DECLARE(lf_compact_kernels, lf_compact_items_u8);
LF_ISA_DECLARE(lf_compact_kernels, lf_compact_items_u16);
LF_ISA_DECLARE(lf_compact_kernels, lf_compact_items_u32);
LF_ISA_DECLARE(lf_compact_kernels, lf_compact_items_u64);

const lf_compact_kernels *lf_compact_kernels_for(lf_isa isa, int64_t size) {
    static const lf_compact_kernels *const tables[][LF_ISA_COUNT] = {
        LF_ISA_LIST(lf_compact_items_u8), LF_ISA_LIST(lf_compact_items_u16),
        LF_ISA_LIST(lf_compact_items_u32), LF_ISA_LIST(lf_compact_items_u64)};
    return tables[lf_log2_up(size)][isa];
}

typedef struct chain {
    const lf_compaction *plan;
    lf_isa isa;
    int64_t length, link_length;
    alignas(LF_CACHE_LINE) int64_t taken;
    alignas(LF_CACHE_LINE) int64_t turn;
    lf_tally tally;
} chain;

/* The link must have a head. */
static int64_t last_head(const lf_link *link) {
    int32_t word = link->words - 1;
    while (link->flags[0][word] == 0)
        word--;
    return link->first + word * LF_WORD + (LF_WORD - 1) - __builtin_clzll(link->flags[0][word]);
}

static void take_turn(chain *self, lf_link *link, int64_t number) {
    bool has_head = self->plan->lengths.size > 0 && link->sizes[0] > 0;
    int64_t head = has_head ? last_head(link) : 0;
    lf_pool_await(&self->turn, number);
    link->before = self->tally;
    self->tally.first += link->sizes[0];
    self->tally.second += self->plan->test_count > 1 ? link->sizes[1] : 0;
    self->tally.last_head = LF_MAXIMUM(self->tally.last_head, head);
    __atomic_store_n(&self->turn, number + 1, __ATOMIC_RELEASE);
}

static void compact_links(chain *self) {
    lf_link link;
    link.plan = self->plan;
    link.isa = self->isa;
    for (;;) {
        int64_t number = __atomic_fetch_add(&self->taken, 1, __ATOMIC_RELAXED);
        link.first = number * self->link_length;
        if (link.first >= self->length)
            return;
        link.length = (int32_t)LF_MINIMUM(self->length - link.first, self->link_length);
        link.words = (int32_t)lf_divide_up(link.length, LF_WORD);
        lf_link_flag(&link);
        take_turn(self, &link, number);
        lf_link_write(&link);
    }
}

static void take_seat(void *self, int32_t) { compact_links(self); }

lf_shortfall lf_compact_cpu(const lf_context *context, const lf_compaction *plan, int64_t length) {
    int64_t size = plan->sources[LF_FROM_KEYS].size + plan->sources[LF_FROM_VALUES].size;
    lf_team team = lf_team_for(context, length * (size + LF_ITEM_COST));
    int64_t words = LF_MINIMUM(LF_LINK_BYTES / LF_WORD >> lf_log2_up(size), LF_LINK_WORDS);
    if (team.size > 1)
        words = LF_MINIMUM(words, length / LF_WORD / (2 * team.size));
    chain self = {plan, context->cpu.isa, length, LF_MAXIMUM(words, 1) * LF_WORD};
    if (team.size > 1)
        lf_pool_run(team.size, team.brief, take_seat, &self);
    else
        compact_links(&self);
    return lf_compaction_close(plan, length, self.tally.first, self.tally.second,
                               self.tally.last_head);
}
