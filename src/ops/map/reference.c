/* A map, item by item. */
#include "backend/cpu/pool.h"
#include "ops/map/bits.h"
#include "ops/map/map.h"

#include <lanefold/formats/random.h>

typedef struct task {
    const lf_map *map;
    lf_map_item *item;
    const void *job;
} task;

static void walk(void *argument, int32_t) {
    const task *self = argument;
    const lf_map *map = self->map;
    for (int64_t index = 0; index < map->items; index++) {
        lf_offsets row = lf_axes_locate(&map->rows, index / map->columns.length);
        uint64_t codes[LF_MOST_OPERANDS];
        for (int i = map->operand_count - 1; i >= 0; i--) {
            const lf_map_operand *operand = &map->operands[i];
            int64_t step = index % map->columns.length * map->columns.strides[i];
            uint64_t at = (uint64_t)operand->start + (uint64_t)(row.of[i] + step);
            if (i == LF_MAP_OUTPUT)
                lf_store_item(operand->data, operand->bits, (int64_t)at,
                              self->item(self->job, codes + LF_MAP_INPUT));
            else
                codes[i] = operand->data ? lf_load_item(operand->data, operand->bits, (int64_t)at)
                                         : lf_random_at(map->key, (uint32_t)at, at >> 32);
        }
    }
}

lf_status lf_map_reference(lf_context *context, const lf_map *map, lf_map_item *item,
                           const void *job) {
    if (!context->dry_run) /* the pool sets the standard float mode */
        lf_pool_run(1, true, walk, &(task){map, item, job});
    return LF_OK;
}
