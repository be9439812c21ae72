/**
 * The queue's tables, and the files around them. When {@link outbox.store.Store#write} returns, its changes survive a
 * kill and a power cut, provided that the disk honours a sync. A damaged file is salvaged and a full disk is worked
 * around before a caller sees either, so the work passed in may run more than once and must have no effects of its own.
 */
@NullMarked
package outbox.store;

import org.jspecify.annotations.NullMarked;
