/**
 * Holds a kind while the command that {@code when} names says no. A runner does the asking; see
 * {@code runner.WhenAnswers}. The last refusal is kept here, so that every process can name it as the cause. The same
 * answer again writes nothing.
 */
@NullMarked
package outbox.when;

import org.jspecify.annotations.NullMarked;
