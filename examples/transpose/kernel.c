/* Transposes a matrix, a tile to a block. Neighbouring threads read along a row of the input and
 * write along a row of the output, and one exchange takes the items from the first to the second:
 *
 *     thread (x, y) reads  tile[y + 8 i][x]    for i = 0 to 3
 *              and writes  tile[x][y + 8 i]
 *
 * The second is the striped arrangement of the transposed tile. The kit permutes a tile in shared
 * memory so that blocked rows of this length meet no bank conflicts. */
#include "transpose.h"

#include <lanefold/kernel/exchange.h>

enum { EACH = 4, LINES = TILE / EACH, BLOCK = LF_BLOCK_OF(TILE, LINES) };

LF_KERNEL(transpose_tiles, BLOCK, transposition) {
    LF_EXCHANGE_STORAGE(storage, BLOCK, EACH, float);
    int64_t rows = arguments.rows, columns = arguments.columns;
    int64_t top = (int64_t)lf_block_coordinate(1) * TILE,
            left = (int64_t)lf_block_coordinate(0) * TILE;
    int32_t x = (int32_t)lf_thread_coordinate(0), y = (int32_t)lf_thread_coordinate(1);
    float items[EACH];
    int32_t ranks[EACH];

    LF_UNROLL
    for (int32_t i = 0; i < EACH; i++) {
        int64_t row = top + y + LINES * i, column = left + x;
        items[i] = row < rows && column < columns ? arguments.input[row * columns + column] : 0;
        ranks[i] = x * TILE + y + LINES * i;
    }

    lf_group_scatter(BLOCK, LF_STRIPED, items, items, ranks, storage);

    LF_UNROLL
    for (int32_t i = 0; i < EACH; i++) {
        int64_t row = top + x, column = left + y + LINES * i;
        if (row < rows && column < columns)
            arguments.output[column * rows + row] = items[i];
    }
}
