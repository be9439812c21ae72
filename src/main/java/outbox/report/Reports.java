package outbox.report;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.admin.Snapshot;
import outbox.body.Body;
import outbox.body.JsonObject;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.intake.Admission;
import outbox.intake.EnqueueOptions;
import outbox.intake.NewOperation;
import outbox.model.Operation;
import outbox.model.Removal;
import outbox.model.Role;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.room.CapacityCheck;
import outbox.source.Look;
import outbox.source.Source;
import outbox.source.SourceContext;
import outbox.store.files.TimeFile;
import outbox.store.tables.Transaction;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Hostname;

/** Stores the status as an operation whenever a report is due, in the place of the last one that is undelivered. */
public final class Reports implements Source {
    /** A lane of their own keeps reports from waiting behind the kind's other operations, or holding those up. */
    private static final String GROUP = "outbox-report";

    /** Cron starts runs a little early or late, and file systems round times. Neither must cost a whole period. */
    private static final Duration SLACK = Duration.ofSeconds(20);

    private final SourceContext context;
    private final StatusJson status;
    private final TimeFile reported;

    /** Also known here, since the stamp cannot be set on a full disk. */
    private @Nullable Instant lastAt;

    public Reports(SourceContext context, String version) {
        this.context = context;
        status = new StatusJson(context.store(), context.clock(), version);
        reported = new TimeFile(context.store().folder(), "outbox.reported");
    }

    @Override
    public boolean isUsedBy(StoreConfig config) {
        ReportSetting setting = config.features().get(ReportSetting.class);
        return setting != null && context.plan().covers(setting.kind());
    }

    @Override
    public Look look(StoreConfig config) {
        ReportSetting setting = config.features().get(ReportSetting.class);
        Instant now = context.clock().now();
        if (setting == null || !isUsedBy(config) || !isDue(setting.every(), now)) {
            return Look.NOTHING;
        }
        if (context.store().read(Reports::isOneInFlight)) {
            // It cannot be replaced, and would wait beside the new one if it failed.
            return Look.NOTHING;
        }
        Instant before = lastAt;
        lastAt = now;
        if (!store(draft(setting.kind(), config, now), config, now)) {
            lastAt = before;
            return Look.NOTHING;
        }
        reported.set(now);
        if (context.plan().isResident()) {
            context.wakeRunner().run();
        }
        return Look.NOTHING;
    }

    /** A last report that lies ahead shows that the clock was set back. */
    private boolean isDue(Duration every, Instant now) {
        Instant last = lastAt != null ? lastAt : reported.time();
        if (last == null || last.isAfter(now.plus(SLACK))) {
            return true;
        }
        Duration early = Durations.shorter(SLACK, every.dividedBy(10));
        return Duration.between(last, now).compareTo(every.minus(early)) >= 0;
    }

    private NewOperation draft(String kind, StoreConfig config, Instant now) {
        JsonObject json = status.forReport(Snapshot.take(context.store(), config, now), config)
                .put("host", Hostname.get())
                .put("at", now);
        Headers type = Headers.of(List.of(Header.implied(Header.CONTENT_TYPE, Header.JSON)));
        return EnqueueOptions.of(withoutCaps(kind, config), kind, GROUP, new Content("POST", "", type, null), null)
                .draft(Body.of(json.toString()))
                .as(Role.REPORT);
    }

    /** Only one report waits, so it needs no cap, and {@code drop-oldest} must drop nothing for it. */
    private static StoreConfig withoutCaps(String kind, StoreConfig config) {
        KindConfig uncapped = config.of(kind).with(KindConfig.Quota.NONE);

        return new StoreConfig(config.maxSize(), config.defaults(), Map.of(kind, uncapped));
    }

    /** False if an older report has left meanwhile. One that is refused counts as dropped, and the older one stays. */
    private boolean store(NewOperation report, StoreConfig config, Instant now) {
        try {
            return context.store().admit(transaction -> {
                if (isOneInFlight(transaction)) {
                    return false;
                }
                removeOlder(transaction);
                new Admission(transaction, new CapacityCheck(transaction, config), now, context.random()).admit(report);
                return true;
            });
        } catch (Failure refusal) {
            if (refusal.type() != Failure.Type.FULL && refusal.type() != Failure.Type.PAUSED) {
                throw refusal;
            }
            return context.store().deliver(transaction -> {
                transaction.writer().countDropped(report.operation().lane().kind());
                return true;
            });
        }
    }

    private static boolean isOneInFlight(Transaction transaction) {
        return transaction.operations().reports().stream().anyMatch(report -> report.state() == State.IN_FLIGHT);
    }

    /** A batch goes whole, so a report stays if it shares one with operations that a user put in its lane. */
    private static void removeOlder(Transaction transaction) {
        for (Operation listed : transaction.operations().reports()) {
            Operation older = transaction.operations().find(listed.id()).orElse(null);
            if (older != null
                    && transaction.operations().unit(older).stream().allMatch(member -> member.role() == Role.REPORT)) {
                transaction.writer().remove(older, Removal.REPLACED);
            }
        }
    }
}
