/* How large a new results file is. */
#include "store/layout.h"

#include "store/checkpoint.h"
#include "store/coordinates.h"
#include "store/stored_curves.h"

#include <stdlib.h>
#include <string.h>

/* Headers and attributes. */
static double structure_bytes(const struct sweep *sweep) {
    size_t datasets =
        sweep->fields.count + coordinates_count(sweep) + coordinates_member_count(sweep);
    for (size_t s = 0; sweep->tracks.count && s < sweep->model->series_count; s++) {
        datasets += sweep->tracks.rows[s] > 0;
        for (size_t q = 0; q < sweep->model->series[s].quantity_count; q++)
            datasets += sweep_records(sweep, s, q);
    }
    char *others = coordinates_other_names(sweep); /* each result has a copy */
    const double bytes = 48e3 + 200.0 * sweep->model->param_count + 2.0 * strlen(sweep->study) +
                         (sweep->model_text ? strlen(sweep->model_text) : 0) +
                         (1800.0 + 100.0 * sweep->axis_count) * datasets +
                         (double)strlen(others) * (1 + sweep->fields.count);
    free(others);
    return bytes;
}

static size_t recorded_width(const struct sweep *sweep, size_t series) {
    const struct series *table = &sweep->model->series[series];
    size_t width = 0;
    for (size_t q = 0; q < table->quantity_count; q++)
        width += sweep_records(sweep, series, q) ? quantity_width(&table->quantities[q]) : 0;
    return width;
}

static double coordinate_bytes(struct coordinate coordinate) {
    const double word = 48;
    return (coordinate.param->choices ? word : 8.0) * (double)coordinate.count;
}

static double grid_bytes(const struct sweep *sweep) {
    const size_t points = sweep_points(sweep);
    double bytes = (double)points * (1.0 + (double)sweep->fields.size);
    for (size_t c = 0, count = coordinates_count(sweep); c < count; c++)
        bytes += coordinate_bytes(coordinates_at(sweep, c));
    for (size_t d = 0; d < coordinates_member_count(sweep); d++)
        bytes += coordinate_bytes(coordinates_sampled(sweep, d));
    if (!sweep->reducer || coordinates_member_count(sweep))
        bytes += 8.0 * (double)sweep->sample.count;
    return bytes + (sweep->reducer ? 2.0 * (double)checkpoint_room(sweep->reducer, points) : 0);
}

double layout_bytes(const struct plan *plan) {
    double bytes = RUNS_SIZE;
    for (const struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->count; sweep++) {
        bytes += structure_bytes(sweep) + grid_bytes(sweep) + 8.0 * sweep->tracks.count +
                 stored_curves_bytes(sweep->model->curves);
        for (size_t s = 0; sweep->tracks.count && s < sweep->model->series_count; s++)
            bytes += 8.0 * sweep->tracks.rows[s] *
                     (1 + (double)sweep->tracks.count * recorded_width(sweep, s));
    }
    return bytes;
}
