/**
 * Brings a store of an earlier release up to date at its first use, through each format in turn. No operation is lost
 * or stored twice, whether the migration is killed, the disk is full, or a process of the earlier release is running. A
 * damaged file is salvaged first. {@link outbox.store.migration.Formats} lists the steps.
 */
@NullMarked
package outbox.store.migration;

import org.jspecify.annotations.NullMarked;
