package outbox.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import outbox.config.StoreConfig;
import outbox.intake.Intake;
import outbox.log.Log;
import outbox.model.Event;
import outbox.runner.Plan;
import outbox.store.Store;
import outbox.support.Stores;
import outbox.util.Clock;
import outbox.util.Failure;

class CollectorTest {
    private static final Event.Fault FAULT = new Event.Fault("/var/log/app.log", "k", "cannot read it");

    @TempDir
    Path directory;

    private Supplier<Look> nextLook = () -> Look.at(FAULT);

    @Test
    void aFaultLastsWhileTheStoreFailsItsSource() {
        try (Store store = Stores.open(directory, Clock.SYSTEM, () -> StoreConfig.DEFAULT)) {
            store.create();
            Log log = new Log(store, Clock.SYSTEM);
            Collector first = collectorOn(store);
            collect(first);

            nextLook = () -> {
                throw new Failure(Failure.Type.STORE, "the disk is full");
            };
            collect(first);
            Collector restarted = collectorOn(store);
            collect(restarted);
            assertThat(log.faultySources()).containsExactly(FAULT.source());

            nextLook = () -> Look.NOTHING;
            collect(restarted);
            assertThat(log.faultySources()).isEmpty();
        }
    }

    private static void collect(Collector collector) {
        collector.collect(() -> StoreConfig.DEFAULT, () -> false);
    }

    private Collector collectorOn(Store store) {
        Source source = new Source() {
            @Override
            public boolean isUsedBy(StoreConfig config) {
                return true;
            }

            @Override
            public Look look(StoreConfig config) {
                return nextLook.get();
            }
        };
        Random random = new Random(1);
        SourceContext context = new SourceContext(
                store,
                new Intake(store, Clock.SYSTEM, random),
                Plan.of(Plan.Mode.ONCE),
                Clock.SYSTEM,
                random,
                () -> {
                    throw new AssertionError("nothing is sent");
                },
                () -> {});
        return new Collector(List.of(source), context, event -> {});
    }
}
