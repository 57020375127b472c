#include "run/others.h"

#include "base/item.h"

other_input other_open(const char *argument, raw_format raw) {
    if (!argument)
        return (other_input){};
    if (item_from_text(LF_F64, argument, &(uint64_t){}))
        return (other_input){.number = argument};
    raw.advisory = true;
    return (other_input){.file = input_open(argument, &raw)};
}

void other_close(other_input *self) { input_close(&self->file); }

const stored_tensor *other_for(other_input *self, const stored_tensor *first) {
    stored_tensor *made = &self->constant;
    *made = (stored_tensor){};
    if (self->number) {
        made->items = (array){first->items.type, .data = &self->bits};
        if (is_float(made->items.type) &&
            !item_from_text(made->items.type, self->number, &self->bits))
            snprintf(made->problem, sizeof made->problem, "%.40s is out of the range of %s",
                     self->number, lf_type_name(made->items.type));
    } else if (self->file.path) {
        const stored_tensor *found = self->file.count == 1 ? self->file.tensors
                                     : first->name         ? input_find(&self->file, first->name)
                                                           : nullptr;
        if (found)
            return found;
        snprintf(made->problem, sizeof made->problem,
                 "%.36s has no tensor of this name; pick one as FILE:NAME", self->file.path);
    }
    return made;
}
