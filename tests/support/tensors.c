/* The tensors and expectations of fixture.h. */
#include "support/fixture.h"

#include <inttypes.h>
#include <string.h>

enum { BLANK_BYTE = 0xA5 };

int64_t items_of(const lf_tensor *tensor) {
    int64_t items = 1;
    for (int32_t axis = 0; axis < tensor->rank; axis++)
        items *= tensor->shape[axis];
    return items;
}

static size_t tensor_bytes(const lf_tensor *tensor) {
    return bytes_of(tensor->type, (size_t)items_of(tensor));
}

static void *keep(const void *value, size_t bytes) {
    return memcpy(host_memory(bytes), value, bytes);
}

lf_tensor *view_of(const lf_tensor *tensor, int64_t start, dimensions shape,
                   const int64_t *strides) {
    lf_tensor *view = keep(tensor, sizeof *tensor);
    size_t bytes = (size_t)shape.rank * sizeof(int64_t);
    if (start != 0)
        view->data = (char *)tensor->data + start * (int64_t)lf_type_bits(tensor->type) / 8;
    view->rank = shape.rank;
    view->shape = keep(shape.lengths, bytes);
    view->strides = strides ? keep(strides, bytes) : nullptr;
    return view;
}

lf_tensor *retyped(const lf_tensor *tensor, lf_type type) {
    lf_tensor *view = keep(tensor, sizeof *tensor);
    view->type = type;
    return view;
}

void store(const lf_tensor *tensor, const void *items) {
    succeed(lf_copy(context, tensor->data, items, tensor_bytes(tensor)));
    succeed(lf_synchronize(context));
}

void *fetch(const lf_tensor *tensor) {
    void *items = host_memory(tensor_bytes(tensor));
    succeed(lf_copy(context, items, tensor->data, tensor_bytes(tensor)));
    succeed(lf_synchronize(context));
    return items;
}

lf_tensor *tensor_of(lf_type type, dimensions shape, const void *items) {
    lf_tensor *tensor =
        view_of(&(lf_tensor){.device = tested->device, .type = type}, 0, shape, nullptr);
    tensor->data = device_memory(tensor_bytes(tensor));
    if (items)
        store(tensor, items);
    return tensor;
}

static void *encode(lf_type type, number_list numbers) {
    void *items = host_memory((size_t)numbers.count * lf_type_size(type));
    for (int64_t i = 0; i < numbers.count; i++)
        set_item(type, items, i, item_from(type, numbers.values[i]));
    return items;
}

lf_tensor *vector_of(lf_type type, number_list numbers) {
    return tensor_of(type, SHAPE(numbers.count), encode(type, numbers));
}

/* Doubles the filled part on the device, so that a large tensor needs no host copy. */
static lf_tensor *repeated(lf_type type, dimensions shape, uint64_t bits) {
    lf_tensor *tensor = tensor_of(type, shape, nullptr);
    size_t bytes = tensor_bytes(tensor);
    uint64_t seeds[512];
    for (int64_t i = 0; i < (int64_t)(sizeof seeds / lf_type_size(type)); i++)
        set_item(type, seeds, i, bits);
    succeed(lf_copy(context, tensor->data, seeds, LF_MINIMUM(bytes, sizeof seeds)));
    for (size_t done = sizeof seeds; done < bytes; done *= 2)
        succeed(lf_copy(context, (char *)tensor->data + done, tensor->data,
                        LF_MINIMUM(done, bytes - done)));
    succeed(lf_synchronize(context));
    return tensor;
}

lf_tensor *filled(lf_type type, dimensions shape, double value) {
    return repeated(type, shape, item_from(type, value));
}

lf_tensor *blank(lf_type type, dimensions shape) {
    return repeated(type, shape, ~0ULL / 0xFF * BLANK_BYTE);
}

bool is_blank(const lf_tensor *tensor) {
    const unsigned char *bytes = fetch(tensor);
    for (size_t i = 0, count = tensor_bytes(tensor); i < count; i++)
        if (bytes[i] != BLANK_BYTE)
            return false;
    return true;
}

lf_tensor *fractions(lf_type type, dimensions shape, uint64_t seed) {
    lf_tensor *tensor = tensor_of(type, shape, nullptr);
    void *items = host_memory(tensor_bytes(tensor));
    fill_items(&(generator){seed}, DATA_ORDINARY, 1, type, items, items_of(tensor));
    store(tensor, items);
    return tensor;
}

void succeed_at(lf_status status, const char *file, int line) {
    if (status == LF_OK)
        return;
    print_error("status %d: %s\n", status, lf_last_error());
    _fail(file, line);
}

void expect_error_at(lf_status actual, lf_status status, const char *words, const char *file,
                     int line) {
    if (actual == status && strstr(lf_last_error(), words))
        return;
    print_error("expected status %d with \"%s\", but got %d: %s\n", status, words, actual,
                actual == LF_OK ? "success" : lf_last_error());
    _fail(file, line);
}

void expect_items_at(const lf_tensor *tensor, const void *items, const char *file, int line) {
    void *actual = fetch(tensor);
    if (memcmp(actual, items, tensor_bytes(tensor)) == 0)
        return free_newest_host_memory();
    int64_t i = 0;
    while (item_at(tensor->type, actual, i) == item_at(tensor->type, items, i))
        i++;
    print_error("%s item %" PRId64 " of %" PRId64 " is 0x%" PRIx64 ", not 0x%" PRIx64 "\n",
                lf_type_name(tensor->type), i, items_of(tensor), item_at(tensor->type, actual, i),
                item_at(tensor->type, items, i));
    _fail(file, line);
}

void expect_at(const lf_tensor *tensor, number_list numbers, const char *file, int line) {
    _assert_int_equal((uint64_t)items_of(tensor), (uint64_t)numbers.count, file, line);
    expect_items_at(tensor, encode(tensor->type, numbers), file, line);
}

static lf_type usual_type(lf_operator op, const lf_tensor *input) {
    lf_type type;
    succeed(lf_result_type(op, input->type, &type));
    return type;
}

lf_tensor *reduced(lf_operator op, const lf_tensor *input, const lf_reduce_options *options) {
    dimensions shape;
    succeed(lf_reduce_shape(input, options, false, &shape.rank, shape.lengths));
    lf_tensor *output = blank(usual_type(op, input), shape);
    succeed(lf_reduce(context, op, input, output, options));
    return output;
}

lf_tensor *scanned(lf_operator op, const lf_tensor *input, const lf_scan_options *options) {
    dimensions shape = {input->rank};
    memcpy(shape.lengths, input->shape, (size_t)input->rank * sizeof(int64_t));
    lf_tensor *output = blank(usual_type(op, input), shape);
    succeed(lf_scan(context, op, input, output, options));
    return output;
}

void expect_bad_data_at(lf_status status, const char *const words[2], const char *file, int line) {
    if (on_cpu())
        return expect_error_at(status, LF_ERROR_ARGUMENT, words[0], file, line);
    succeed_at(status, file, line);
    expect_error_at(lf_synchronize(context), LF_ERROR_DATA, words[words[1] != nullptr], file, line);
}
