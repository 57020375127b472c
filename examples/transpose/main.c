/* Transposes a matrix with a kernel of its own, on the GPU or emulator that the argument names. */
#include "../check.h"
#include "transpose.h"

extern lf_module transpose_kernels;

enum { ROWS = 100, COLUMNS = 75 };

int main(int count, char **arguments) {
    static float matrix[ROWS][COLUMNS], transposed[COLUMNS][ROWS];
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            matrix[row][column] = (float)(1000 * row + column);

    lf_device device;
    lf_context *context;
    void *input, *output;
    check(lf_device_parse(count > 1 ? arguments[1] : "emu32", &device));
    check(lf_context_create(device, NULL, &context));
    check(lf_allocate(context, sizeof matrix, &input));
    check(lf_allocate(context, sizeof transposed, &output));
    check(lf_copy(context, input, matrix, sizeof matrix));

    transposition job = {input, output, ROWS, COLUMNS};
    lf_blocks blocks = {(COLUMNS + TILE - 1) / TILE, (ROWS + TILE - 1) / TILE, 1};
    check(lf_module_launch(context, &transpose_kernels, "transpose_tiles", blocks, 0, &job,
                           sizeof job));

    check(lf_copy(context, transposed, output, sizeof transposed));
    check(lf_synchronize(context));
    check(lf_free(context, input));
    check(lf_free(context, output));
    lf_context_destroy(context);

    int wrong = 0;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            wrong += transposed[column][row] != matrix[row][column];
    printf("transposed %d by %d; %d items are wrong\n", ROWS, COLUMNS, wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
