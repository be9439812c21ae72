package outbox.runner;

import java.time.Instant;
import java.util.random.RandomGenerator;
import outbox.config.StoreConfig;
import outbox.store.Store;
import outbox.store.tables.Transaction;

/** What the parts of one step share. */
record StepContext(
        Store store,
        Transaction transaction,
        StoreConfig config,
        Instant now,
        RandomGenerator random,
        WhenAnswers whenAnswers) {}
