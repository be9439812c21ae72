package outbox.model;

/** A stored batch, as each of its members records it. */
public record Batch(String key, int size, BatchFormat frame) {}
