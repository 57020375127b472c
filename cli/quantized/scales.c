#include "quantized/scales.h"

#include "base/copy.h"
#include "base/item.h"
#include "files/load.h"

static array squeezed(const array *items) {
    array result = {};
    for (int32_t axis = 0; axis < items->rank; axis++)
        if (items->shape[axis] != 1)
            result.shape[result.rank++] = items->shape[axis];
    return result;
}

const char *scales_misfit(const stored_tensor *stored, const array *wanted) {
    if (*stored->problem)
        return stored->problem;
    const array *items = &stored->items;
    array have = squeezed(items), want = squeezed(wanted);
    bool typed = wanted->type == LF_F32 ? is_wide_float(items->type)
                                        : items->type == wanted->type || items->type == LF_U8;
    bool flat = items->rank == 1 && array_items(items) == array_items(wanted);
    if (typed && (flat || array_same_shape(&have, &want)))
        return nullptr;
    static char problem[2 * sizeof(shape_text) + 96];
    snprintf(problem, sizeof problem,
             "it is %s of shape %s, but these scales must be %s of shape %s",
             lf_type_name(items->type), array_shape_text(items).text, lf_type_name(wanted->type),
             array_shape_text(wanted).text);
    return problem;
}

static array load_as(const input_file *file, stored_tensor *stored, const array *wanted) {
    input_make_plain(stored);
    array read = array_like(wanted, wanted->type == LF_F32 ? stored->items.type : wanted->type);
    array_allocate(&read);
    input_read(file, stored, 0, array_bytes(&read), read.data);
    if (read.type == wanted->type)
        return read;
    array converted = *wanted;
    array_allocate(&converted);
    cast_on_host(&converted, &read, 0);
    array_free(&read);
    return converted;
}

/* Copies between the layouts, by the formula of docs/quantize.md, and frees the source. A row of
 * the tiled matrix is an index of all the other axes. */
static void retile(array *plain, array *tiled, int32_t axis, bool to_tiled) {
    array_allocate(to_tiled ? tiled : plain);
    axis += axis < 0 ? plain->rank : 0;
    size_t count = array_items(plain), columns = plain->rank ? (size_t)plain->shape[axis] : 1;
    size_t inner = 1, padded_columns = (size_t)tiled->shape[1];
    for (int32_t later = axis + 1; later < plain->rank; later++)
        inner *= (size_t)plain->shape[later];
    for (size_t row = 0; count > 0 && row < count / columns; row++) {
        uint8_t *line = (uint8_t *)plain->data + row / inner * columns * inner + row % inner;
        uint8_t *tiles = (uint8_t *)tiled->data + row / 128 * 128 * padded_columns + row % 32 * 16 +
                         row % 128 / 32 * 4;
        for (size_t column = 0; column < columns; column++) {
            uint8_t *here = line + column * inner, *there = tiles + column / 4 * 512 + column % 4;
            *(to_tiled ? there : here) = *(to_tiled ? here : there);
        }
    }
    array_free(to_tiled ? plain : tiled);
}

array load_scales(const input_file *file, stored_tensor *stored, const recipe *how,
                  const array *wide) {
    array parts[PARTS];
    recipe_parts(how, wide, parts);
    array loaded = load_as(file, stored, &parts[SCALES]);
    if (how->layout != LF_TILED)
        return loaded;
    array plain = recipe_plain_scales(how, wide);
    retile(&plain, &loaded, how->axis, false);
    return plain;
}

float load_tensor_scale(const input_file *file, stored_tensor *stored) {
    array loaded = load_as(file, stored, &(array){LF_F32});
    float scale = *(float *)loaded.data;
    array_free(&loaded);
    return scale;
}

void lay_out_scales(array *scales, const recipe *how, const array *wide) {
    if (how->layout != LF_TILED)
        return;
    array parts[PARTS];
    recipe_parts(how, wide, parts);
    retile(scales, &parts[SCALES], how->axis, true);
    *scales = parts[SCALES];
}
