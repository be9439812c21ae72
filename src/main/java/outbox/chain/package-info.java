/**
 * Operations that follow others. A follower is never sent before its parents are delivered, and its values are filled
 * in once, before its first attempt. The core knows only that an operation awaits something.
 */
@NullMarked
package outbox.chain;

import org.jspecify.annotations.NullMarked;
