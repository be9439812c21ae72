/** The store's directory, and the files beside the database. */
@NullMarked
package outbox.store.files;

import org.jspecify.annotations.NullMarked;
