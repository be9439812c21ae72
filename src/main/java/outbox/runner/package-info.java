/**
 * The runner. {@link outbox.runner.Runner} decides, one {@code Step} at a time and on one thread at a time, so a test
 * can drive it step by step. {@link outbox.runner.Dispatcher} adds the threads and the waiting. A request leaves only
 * after its claim is committed, and never while another of its lane is in flight.
 */
@NullMarked
package outbox.runner;

import org.jspecify.annotations.NullMarked;
