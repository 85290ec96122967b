/* Warnings and notes with a kind and a weight, for a program that sorts them or acts on them. Their wording
 * may change in any release, so do not search it. */
#pragma once

#include <gpusim/core.h>

G_BEGIN_DECLS

typedef enum {
    GPUSIM_WEIGHT_DETAIL,     /* says what was done, and casts no doubt on the results */
    GPUSIM_WEIGHT_ASSUMPTION, /* moves the figures, but seldom which scenario is better */
    GPUSIM_WEIGHT_SERIOUS,    /* could change a decision */
    GPUSIM_WEIGHT_GRAVE,      /* the results are probably not those of the real site */
} GpusimWeight;

typedef enum {
    GPUSIM_KIND_ASSUMPTION,      /* the inputs leave something open, and a usual value stands in */
    GPUSIM_KIND_DETAIL,          /* how an input was read, such as which columns were ignored */
    GPUSIM_KIND_WHAT_IF,         /* what a what-if line did; the subject is the line */
    GPUSIM_KIND_NO_EFFECT,       /* a setting or line does nothing, as on the real cluster */
    GPUSIM_KIND_NOT_MODELLED,    /* the real scheduler follows something that the replay does not */
    GPUSIM_KIND_UNKNOWN_SETTING, /* a key or word was ignored, and may be mistyped; it is the subject */
    GPUSIM_KIND_OUTSIDE_TRACE,   /* a date lies outside the period of the trace */
    GPUSIM_KIND_GUESS,           /* hardware or a speed that the results rest on was guessed */
    GPUSIM_KIND_BAD_ROW,         /* rows of a trace could not be read, and were skipped */
    GPUSIM_KIND_DOUBTFUL_INPUT,  /* an input looks incomplete, inconsistent or in another unit */
    GPUSIM_KIND_MISLEADING,      /* a figure does not mean what it seems to, as under overload */
    GPUSIM_KIND_MISMATCH,        /* the cluster rejects jobs that the trace shows running */
    GPUSIM_KIND_REFUSED,         /* Slurm would not start, or refuse all GPU jobs; the subject is the key */
} GpusimDiagnosticKind;

/* The library owns these, and may add members. A list of them ends with NULL and has the gravest first. */
typedef struct {
    GpusimDiagnosticKind kind;
    GpusimWeight weight; /* follows from the kind */
    const char *subject; /* the key, word or line that it is about; NULL if there is no single one */
    const char *text;    /* the sentence that the object's _get_warnings() gives */
} GpusimDiagnostic;

/* Names for JSON, such as "not-modelled" and "serious". */
GPUSIM_API const char *gpusim_diagnostic_get_kind_name(const GpusimDiagnostic *diagnostic);
GPUSIM_API const char *gpusim_diagnostic_get_weight_name(const GpusimDiagnostic *diagnostic);

/* Adds a list to an array of diagnostics that has the gravest first, and keeps that order. Nothing is copied.
 */
GPUSIM_API void gpusim_diagnostics_merge(GPtrArray *array, const GpusimDiagnostic *const *list);

G_END_DECLS
