package outbox.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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

    private final List<Event> heard = new ArrayList<>();
    private Duration uptime = Duration.ZERO;
    private final Clock clock = new Clock() {
        @Override
        public Instant now() {
            return SYSTEM.now();
        }

        @Override
        public Duration uptime() {
            return uptime;
        }
    };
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
            assertThat(log.faultySources(kind -> true)).containsExactly(FAULT.source());

            nextLook = () -> Look.NOTHING;
            collect(restarted);
            assertThat(log.faultySources(kind -> true)).isEmpty();
        }
    }

    @Test
    void aFaultThatTheLogCannotTakeIsToldAndLoggedLater() {
        try (Store store = Stores.open(directory, Clock.SYSTEM, () -> StoreConfig.DEFAULT)) {
            store.create();
            Collector collector = collectorOn(store);
            script(store, "CREATE TEMP TRIGGER broken BEFORE INSERT ON log BEGIN SELECT raise(ABORT, 'no'); END");
            collect(collector);
            assertThat(heard).singleElement().asString().contains(FAULT.source() + ": " + FAULT.why());

            script(store, "DROP TRIGGER broken");
            collect(collector);
            assertThat(new Log(store, clock).faults()).hasSize(1);
        }
    }

    @Test
    void aResidentRunnerCallsAHoldAFaultOnlyOnceItHasLasted() {
        try (Store store = Stores.open(directory, Clock.SYSTEM, () -> StoreConfig.DEFAULT)) {
            store.create();
            Log log = new Log(store, clock);
            Collector collector = collectorOn(store);
            nextLook = () -> Look.at(new Hold("k", directory, 0));
            collect(collector);
            assertThat(log.entries()).isEmpty();

            uptime = HoldWatch.SHORT_PATIENCE;
            collect(collector);
            assertThat(log.faults()).hasSize(1);

            nextLook = () -> Look.MORE;
            collector.collect(() -> StoreConfig.DEFAULT, () -> true);
            assertThat(log.faults()).hasSize(1);

            nextLook = () -> Look.NOTHING;
            collect(collector);
            assertThat(log.faults()).isEmpty();
        }
    }

    private static void script(Store store, String statement) {
        store.annotate(transaction -> {
            transaction.sql.script(statement);
            return true;
        });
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
                Plan.of(Plan.Mode.WATCH),
                clock,
                random,
                () -> {
                    throw new AssertionError("nothing is sent");
                },
                () -> {});
        return new Collector(List.of(source), context, heard::add);
    }
}
