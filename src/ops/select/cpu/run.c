/* Compacts with several threads, and still reads memory once. A thread takes the next link, flags
 * it, and waits its turn to add its counts to the tally. Then it writes, from its cache. Links are
 * taken in order, so the one whose turn it is always has a thread. */
#include "backend/cpu/pool.h"
#include "core/error.h"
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

/* The items past the last whole word make a link of their own. */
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

static void compact_links(const void *argument, lf_member *member) {
    chain *self = *(chain *const *)argument;
    lf_link *link = (lf_link *)member->memory;
    int64_t whole = self->length / LF_WORD * LF_WORD,
            links = lf_divide_up(whole, self->link_length);
    link->plan = self->plan;
    link->isa = self->isa;
    for (int64_t number; (number = __atomic_fetch_add(&self->taken, 1, __ATOMIC_RELAXED)) <
                         links + (whole < self->length);) {
        link->first = LF_MINIMUM(number * self->link_length, whole);
        link->length = (int32_t)LF_MINIMUM((number < links ? whole : self->length) - link->first,
                                           self->link_length);
        link->words = (int32_t)lf_divide_up(link->length, LF_WORD);
        lf_link_flag(link);
        take_turn(self, link, number);
        lf_link_write(link);
    }
}

lf_status lf_compact_cpu(lf_context *context, const lf_compaction *plan, int64_t length,
                         int64_t *needed) {
    int64_t size = plan->sources[LF_FROM_KEYS].size + plan->sources[LF_FROM_VALUES].size;
    lf_team team = lf_team_for(context, length * (size + LF_ITEM_COST));
    LF_TRY(lf_team_form(context, 0, lf_round_up(sizeof(lf_link), LF_CACHE_LINE), 0, &team));
    if (context->dry_run)
        return LF_OK;
    int64_t words = LF_MINIMUM(LF_LINK_BYTES / LF_WORD / LF_MAXIMUM(size, 1), LF_LINK_WORDS);
    if (team.size > 1)
        words = LF_MINIMUM(words, length / LF_WORD / (2 * team.size));
    chain self = {plan, context->cpu.isa, length, LF_MAXIMUM(words, 1) * LF_WORD};
    lf_team_run(&team, team.size, compact_links, &(chain *){&self});
    *needed = lf_compaction_close(plan, length, self.tally.first, self.tally.second,
                                  self.tally.last_head);
    return LF_OK;
}
