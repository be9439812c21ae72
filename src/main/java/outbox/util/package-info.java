/**
 * Small things that the other packages share: units, clocks, limits and failures. It uses no other package of outbox.
 */
@NullMarked
package outbox.util;

import org.jspecify.annotations.NullMarked;
