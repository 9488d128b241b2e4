/* Naming a fault of stochastic rounding from how often its results went away from zero. */
#ifndef DTCHECK_ODDS_FAULTS_H
#define DTCHECK_ODDS_FAULTS_H

#include "odds.h"
#include "outcome.h"

/* All zeros is empty; free `items`. */
typedef struct odds_list {
    odds *items;
    size_t count;
} odds_list;

void add_odds(odds_list *list, const odds *tally);
bool all_odds_fit(const odds_list *list);

/* Whether each input always went the same way. */
bool is_never_random(const odds_list *list);

/* The class of the odds that do not fit, of which there must be some. */
fault_class class_of_odds(const odds_list *list);

/* Gives the class another cause. Takes ownership of `explanation`. */
void rename_class(fault_class *fault, const char *cause, char *explanation);

/* Takes ownership of the class, and gives the outcome its count and examples too. */
void add_odds_class(outcome *result, const fault_class *fault);

#endif
