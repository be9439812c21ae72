package outbox.model;

import outbox.body.Body;

/**
 * A reply as it was read.
 *
 * @param cut the server sent more than this
 */
public record Reply(Body body, boolean cut) {}
