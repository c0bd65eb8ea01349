/* Ctrl-C and SIGTERM. The first asks the command to wind down. Another kills, should a blocked
 * reader or camera hold up the stop. */
#pragma once

#include <gio/gio.h>

/* Call once. The result is cancelled by the first signal, and lasts as long as the process. */
GCancellable *catch_interrupts(void);

/* Dies of the signal, if there was one, so that a shell's loop ends too. */
void die_if_interrupted(void);
