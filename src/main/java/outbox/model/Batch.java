package outbox.model;

/**
 * Operations of one lane that go as one request, under one key.
 *
 * @param id that of its first member
 * @param lastId that of its last member
 */
public record Batch(long id, long lastId, String key, int size, BatchFormat format) {}
