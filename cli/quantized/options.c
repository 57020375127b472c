#include "quantized/options.h"

#include "arguments/rounding.h"
#include "arguments/values.h"
#include "base/fail.h"
#include "base/item.h"

#include <math.h>
#include <strings.h>

/* Notes that an option was given, and returns the recipe that it is for. */
static recipe *touch(void *target) {
    recipe_choice *self = target;
    self->given = true;
    return &self->recipe;
}

static void read_format(const char *name, const char *text, void *target) {
    check_value(name, lf_scheme_parse(text, &touch(target)->scheme));
}

static void read_block_axis(const char *name, const char *text, void *target) {
    read_axis(name, text, &touch(target)->axis);
}

static void read_block(const char *name, const char *text, void *target) {
    int64_t *block = &touch(target)->block;
    if (strcasecmp(text, "row") == 0 || strcasecmp(text, "tensor") == 0)
        *block = strcasecmp(text, "row") == 0 ? LF_PER_ROW : LF_PER_TENSOR;
    else if (item_from_text(LF_F64, text, &(uint64_t){}))
        *block = parse_integer(name, text, 1, INT32_MAX);
    else
        fail_usage("%s: \"%s\" is not one length, row or tensor", name, text);
}

static void read_layout(const char *name, const char *text, void *target) {
    check_value(name, lf_scale_layout_parse(text, &touch(target)->layout));
}

static void read_scale_rule(const char *name, const char *text, void *target) {
    check_value(name, lf_scale_rule_parse(text, target));
}

static void read_tensor_scale(const char *name, const char *text, void *target) {
    recipe_choice *self = target;
    self->given = self->given_tensor_scale = true;
    uint64_t bits;
    if (strcasecmp(text, "none") == 0)
        return;
    self->tensor_scale =
        item_from_text(LF_F32, text, &bits) ? (float)item_to_double(LF_F32, bits) : 0;
    if (!(self->tensor_scale > 0) || isinf(self->tensor_scale))
        fail_usage("%s: \"%s\" is neither a positive f32 nor none", name, text);
}

void read_wide_type(const char *name, const char *text, void *target) {
    read_type(name, text, target);
    if (!is_wide_float(*(lf_type *)target))
        fail_usage("%s: \"%s\" is not f16, bf16, f32 or f64", name, text);
}

void add_recipe_options(command_line *line, recipe_choice *self, bool quantizes) {
    *self = (recipe_choice){.recipe.axis = -1};
    const flag options[] = {
        {"format", 0, "FORMAT", read_format, self,
         "mxfp8, mxfp8_e5m2, mxfp6, mxfp6_e3m2, mxfp4, nvfp4, fp8,\n"
         "fp8_e5m2, fp8_e4m3fnuz, fp8_e5m2fnuz, int8 or int4"},
        {"block", 0, "N|row|tensor", read_block, self,
         "what shares a scale (default: 32 for MX, 16 for nvfp4, and\notherwise the tensor)"},
        {"axis", 0, "AXIS", read_block_axis, self, "along which blocks and rows run (default: -1)"},
        {"layout", 0, "LAYOUT", read_layout, self,
         "of the scales: row_major (the default), or cuBLASLt's tiled"},
        {quantizes ? "scale-rule" : nullptr, 0, "RULE", read_scale_rule, &self->recipe.scale_rule,
         "for MX: OCP's floor (the default), or up, which never clips"},
        {},
    };
    add_options(line, options);
    if (quantizes)
        add_rounding_options(line, &self->recipe.rounding);
}

void add_tensor_scale_option(command_line *line, recipe_choice *self) {
    const flag options[] = {
        {"tensor-scale", 0, "NUMBER", read_tensor_scale, self,
         "the second scale of nvfp4, or none"},
        {},
    };
    add_options(line, options);
}

void settle_recipe(recipe_choice *self, const command_line *line) {
    recipe *how = &self->recipe;
    if (!how->scheme)
        fail_usage("%s needs a format, as in --format mxfp4", line->name);
    if (self->tensor_scale != 0 && !how->scheme->has_tensor_scale)
        fail_usage("--tensor-scale is for nvfp4, and %s has none", how->scheme->name);
    check_rounding(&how->rounding);
    how->values = how->scheme->values;
    how->block = how->block ? how->block : how->scheme->block;
    how->has_tensor_scale =
        self->given_tensor_scale ? self->tensor_scale != 0 : how->scheme->has_tensor_scale;
    quantization for_any_input = quantizing(how, recipe_part_count(how));
    for_any_input.recipe.axis = -1;
    rehearse(&for_any_input.base, LF_F32);
}
