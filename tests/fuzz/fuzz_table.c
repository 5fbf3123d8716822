/* The input is a table of cases, read for each model, and also a curve's table or record. */
#include "fuzz/fuzz.h"

#include "config/csv.h"
#include "config/curve_file.h"
#include "config/table.h"
#include "curve/smooth.h"
#include "curve/spline.h"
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

static void require_smoothable(struct points *points, double part) {
    const double from = points->x[0], to = points->x[points->count - 1];
    if (smooth_points(points, part * (to - from), &(struct error){""}))
        require(points->x[0] == from && points->x[points->count - 1] == to);
    spline_release(spline_create(points->x, points->y, points->count, false));
}

static void read_curve(const struct curve_file *how, const uint8_t *data, size_t size) {
    FILE *file = memory_must(fmemopen((void *)data, size, "r"));
    struct points points = {0};
    struct error error = {""};
    if (curve_file_read(file, how, &points, &error)) {
        require(points.count >= CURVE_MIN_POINTS);
        for (size_t i = 0; i < points.count; i++)
            require(isfinite(points.x[i]) && isfinite(points.y[i]) &&
                    (!i || points.x[i] > points.x[i - 1]));
        require_smoothable(&points, 1.0 / (double)(2 + size % 31));
    } else {
        require(strstr(error.text, ": row ") == error.text + strlen(how->name));
        require(!strchr(error.text, '\n') && utf8_is_valid(error.text));
    }
    points_free(&points);
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (size_t m = 0; size && models[m]; m++)
        read_for(models[m], data, size);
    static const struct curve_file ways[] = {
        {.name = "fuzz.csv"},
        {.name = "fuzz.csv", .columns = {"duration", "2"}},
        {.name = "fuzz.AT2"},
    };
    if (size)
        read_curve(&ways[size % COUNT_OF(ways)], data, size);
    return 0;
}
