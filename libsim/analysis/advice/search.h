/* The search itself: which trials to make, and which of them to recommend. */
#pragma once

#include "analysis/advice/aim.h"
#include "analysis/advice/trials.h"

enum {
    MOST_STEPS = 3 /* of a combination, beside a basic one */
};

/* What a further step must take off what is left. */
#define MARGIN_OF_STEP 0.05

/* A change that takes this share off has removed a real fault. */
#define GAIN_OF_CURE 0.25

typedef struct {
    Trials trials;
    Profile profile;
    double losses[LOSS_COUNT];
    Aim aim;
    gboolean is_second_aim; /* not the one that was asked for, so what it turns down is not listed */
    GPtrArray *hardware;    /* of Proposal, once they have been asked for */
    GStringChunk *text;
} Search;

/* search.c. The caller frees the arrays, which have the best first. */

/* The trials that gain on the earlier part. */
GPtrArray *find_finalists(Search *search);

/* The cures that gain on the whole trace though not on the earlier part, as when a fault begins late. */
GPtrArray *find_late_cures(Search *search);

/* Whether on the earlier part a trial leaves less than another by this share, or alone meets the
 * requirements. */
gboolean search_prefers(const Search *search, const Trial *trial, const Trial *other, double margin);

/* Replays a trial at a stage, unless it has been. Returns FALSE if it fails or the budget is spent. */
gboolean search_replay(Search *search, Stage stage, Trial *trial);

/* objections.c. Each replays what it needs, and returns no reason if it has no objection. */

/* On the later part, on the whole, and at other speeds. */
Objection object_to(Search *search, Trial *trial);

/* Each step of a combination must beat those before it on the later part, or it only had luck. */
Objection object_to_steps(Search *search, Trial *trial);

/* For a trial that has been replayed on the whole trace: to that replay, and to the speeds that it assumes.
 */
Objection object_to_whole(Search *search, const Trial *trial);
Objection object_to_assumptions(Search *search, Trial *trial);

/* For one that search_replay() could not replay. */
Objection lack_of_showing(const Trial *trial);

/* confirm.c */

/* The finalists that meet no objection, without their idle lines, the best first. The caller frees it. */
GPtrArray *confirm_finalists(Search *search, const GPtrArray *finalists);

/* Whether it is one cure, alone or on top of the basic one; and whether it is or builds on such a trial. */
gboolean is_cure(const Trial *trial);
gboolean holds_cure(const Trial *trial);

/* A confirmed trial's lines in parts that each gain on their own. The caller frees it with g_strfreev(). */
char **find_steps(Search *search, Trial *trial);

/* Sorts pointers to trials by their gain on the whole trace, but what removes a real fault first. */
int compare_advice(gconstpointer a, gconstpointer b, gpointer aim);

/* lines.c. Both are for a trial that meets no objection. */

/* The trial without the lines that do nothing for it, which meets no objection either. */
Trial *drop_idle_lines(Search *search, Trial *trial);

/* Why a line that was not dropped is needed, as a clause. The caller frees it. */
char *justify_line(Search *search, Trial *trial, const char *line);

/* beyond.c */

/* The best variant of each remedy beyond settings that meets no objection, the best first. The caller frees
 * the array. */
GPtrArray *try_hardware(Search *search);
