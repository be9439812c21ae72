/**
 * The tables, as one transaction sees them. {@link outbox.store.tables.Writer} makes every change to an operation, and
 * keeps its lane and the counts in step.
 */
@NullMarked
package outbox.store.tables;

import org.jspecify.annotations.NullMarked;
