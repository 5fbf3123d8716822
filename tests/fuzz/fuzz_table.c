/* The input is a table of cases, read for each model. */
#include "fuzz/fuzz.h"

#include "config/csv.h"
#include "config/table.h"
#include "util/memory.h"
#include "util/utf8.h"

#include <stdlib.h>
#include <string.h>

static void read_for(const struct model *model, const uint8_t *data, size_t size) {
    FILE *file = memory_must(fmemopen((void *)data, size, "r"));
    double *presets = memory_zeroed(model->param_count, sizeof *presets);
    word_set *words = memory_zeroed(model->param_count, sizeof *words);
    model_presets(model, presets);
    model_words(model, presets, words);
    struct sample sample = {0};
    struct error error = {""};
    if (table_read(file, "fuzz.csv", model, words, (const char *[]){"id", NULL}, &sample, &error)) {
        require(sample.count > 0 && sample.dimensions > 0);
        for (size_t row = 0; row < sample.count; row++) {
            double values[CSV_MAX_CELLS];
            sample_points(&sample, row, 1, values);
            for (size_t d = 0; d < sample.dimensions; d++)
                require_allowed(&model->params[sample.sampled[d].param], values[d]);
        }
    } else {
        require(strstr(error.text, "fuzz.csv: row ") == error.text && !strchr(error.text, '\n'));
        require(utf8_is_valid(error.text));
    }
    sample_free(&sample);
    free(words);
    free(presets);
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (size_t m = 0; size && models[m]; m++)
        read_for(models[m], data, size);
    return 0;
}
