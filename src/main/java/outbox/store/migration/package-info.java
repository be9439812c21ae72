/** Brings a store of an earlier release up to date at its first use. It survives a kill at any point. */
@NullMarked
package outbox.store.migration;

import org.jspecify.annotations.NullMarked;
