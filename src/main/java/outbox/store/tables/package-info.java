/**
 * The tables, as one transaction sees them. {@link outbox.store.tables.Writer} changes an operation's state, and
 * {@link outbox.store.tables.Editor} its request. Both keep its lane and the counts in step. Each
 * {@link outbox.store.tables.Feature} reacts to a transaction's events before it commits.
 */
@NullMarked
package outbox.store.tables;

import org.jspecify.annotations.NullMarked;
