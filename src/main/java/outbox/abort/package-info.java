/** Tells a server of an upload that was given up. The abort is stored in the commit that gives it up. */
@NullMarked
package outbox.abort;

import org.jspecify.annotations.NullMarked;
