/* The profilers of quantize and dequantize, which take a tensor in one call. */
#include "commands/commands.h"
#include "profile/profile.h"
#include "quantized/options.h"

int profile_quantize_command(int argc, char **argv) {
    recipe_choice choice;
    profile_settings settings = {};
    command_line line = {
        .name = "profile quantize",
        .examples = "  lanefold profile quantize -D 8192,8192 --bf16 --format mxfp4\n"
                    "  lanefold profile quantize -D 8192,8192 --format int8 --block row --axis 0\n",
    };
    add_recipe_options(&line, &choice, true);
    read_profile_settings(&line, argc, argv, &settings);
    settle_recipe(&choice, &line);
    quantization self = quantizing(&choice.recipe, recipe_part_count(&choice.recipe));
    return profile(&self.base, &settings);
}

/* The type that the flags give is that of the floats, as for quantize. */
int profile_dequantize_command(int argc, char **argv) {
    recipe_choice choice;
    profile_settings settings = {};
    command_line line = {
        .name = "profile dequantize",
        .examples =
            "  lanefold profile dequantize -D 8192,8192 --format nvfp4 --bf16   (to bf16)\n",
    };
    add_recipe_options(&line, &choice, false);
    read_profile_settings(&line, argc, argv, &settings);
    settle_recipe(&choice, &line);
    quantization self = dequantizing(&choice.recipe, settings.input.type);
    settings.input.type = choice.recipe.values;
    return profile(&self.base, &settings);
}
