/** What an operator asks of a store and does to it. Each action works in short transactions, beside a runner. */
@NullMarked
package outbox.admin;

import org.jspecify.annotations.NullMarked;
