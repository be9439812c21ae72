/**
 * Limits on the bytes of a day or a month. An attempt is charged in the commit that claims it, so a kill hides nothing.
 */
@NullMarked
package outbox.budget;

import org.jspecify.annotations.NullMarked;
