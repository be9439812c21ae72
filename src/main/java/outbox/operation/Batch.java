package outbox.operation;

/** A stored batch, as each of its members records it. */
public record Batch(String key, int size, Frame frame) {}
