/* PEER's strong-motion records: four lines of header, then values at even times from 0. */
#ifndef ROLLSWEEP_RECORD_H
#define ROLLSWEEP_RECORD_H

#include "config/csv.h"
#include "config/curve_file.h"

/* Tells a record by its fourth line or its name. If the file is none, it is back at its start. */
bool record_detect(struct csv *csv, const char *name, bool *record, struct error *error);
/* Follows record_detect. After an error, csv->number is its row. */
bool record_read(struct csv *csv, const struct curve_file *how, struct points *points,
                 struct error *error);

#endif
