/**
 * Has systemd or cron start a runner for one store, also after a reboot. {@link outbox.service.Service} chooses between
 * them. Each store has one entry, which is found again by its name, and nothing else of the user's is changed. An entry
 * holds paths and never a secret: the runner reads those from outbox.env in the store.
 */
@NullMarked
package outbox.service;

import org.jspecify.annotations.NullMarked;
