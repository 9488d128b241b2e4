/* The keys of a profile's entry that declare accuracy, as text. */
#ifndef DTCHECK_ACCURACY_KEYS_H
#define DTCHECK_ACCURACY_KEYS_H

#include "declared_accuracy.h"
#include "document.h"
#include "words.h"

#define ACCURACY_KEYS "max_ulp ulp_growth abs_error abs_error_domain domain"

/* Reads those that an entry has. Fails with DT_ERROR_VALUE, and the line, for one that makes no
 * sense by itself or for the cases of the entry's `selectors`. */
dt_status read_accuracy(const node *entry, const words *selectors, declared_accuracy *accuracy,
                        dt_error *error);

/* The name of one DECLARES_ bit. */
const char *accuracy_key_name(unsigned key);

/* The keys that mean something for the case. */
unsigned accuracy_keys_of_case(const char *id);

/* Adds "max_ulp=8" and the like, for each of `keys`. */
void add_accuracy_settings(words *settings, const declared_accuracy *accuracy, unsigned keys);
bool has_accuracy_setting(const words *settings);

#endif
