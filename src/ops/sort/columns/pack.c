/* Packs a column on the CPU's threads, or launches the kernel that does. */
#include "ops/sort/columns/pack.h"

#include "backend/launch.h"
#include "core/error.h"
#include "ops/common/cpu/team.h"

enum {
    TASK_ITEMS = 4096,
    ITEM_COST = 64, /* as bytes read from the cache */
    MOST_BLOCKS = 1 << 15
};

static lf_module module = {"columns_pack_u64", (const char *const[]){"columns_pack"}};

static void pack_range(const lf_pack *given, int64_t first, int64_t end) {
    const lf_pack pack = *given; /* which the words cannot alias */
    const lf_axis *inner = &pack.axes.axes[pack.axes.count - 1];
    while (first < end) {
        lf_offsets at = lf_axes_locate(&pack.axes, first);
        int64_t run_end = LF_MINIMUM(end, first - first % inner->length + inner->length);
        for (; first < run_end; first++) {
            lf_pack_item(&pack, at);
            for (int operand = LF_PACK_WORDS; operand <= LF_PACK_INDICES; operand++)
                at.of[operand] += inner->strides[operand];
        }
    }
}

static void pack_tasks(const void *job, lf_member *member) {
    const lf_pack *pack = job;
    for (lf_range tasks; lf_member_next(member, &tasks);)
        pack_range(pack, tasks.first * TASK_ITEMS, LF_MINIMUM(tasks.end * TASK_ITEMS, pack->items));
}

lf_status lf_pack_column(lf_context *context, const lf_pack *pack) {
    if (!lf_context_is_cpu(context)) {
        int64_t blocks = LF_MINIMUM(lf_divide_up(pack->items, LF_PACK_BLOCK), MOST_BLOCKS);
        return lf_launch(context, &module, 0, (lf_grid){blocks, LF_PACK_BLOCK}, pack, sizeof *pack);
    }
    lf_team team = lf_team_for(context, pack->items * ITEM_COST);
    LF_TRY(lf_team_form(context, 0, 0, 0, &team));
    if (!context->dry_run)
        lf_team_run(&team, lf_divide_up(pack->items, TASK_ITEMS), pack_tasks, pack);
    return LF_OK;
}
