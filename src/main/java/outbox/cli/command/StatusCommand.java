package outbox.cli.command;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.admin.Snapshot;
import outbox.budget.Allowance;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.report.Causes;
import outbox.cli.report.Monitoring;
import outbox.cli.report.Phrases;
import outbox.cli.session.Configs;
import outbox.cli.session.Exit;
import outbox.cli.session.ProcessContext;
import outbox.cli.session.Session;
import outbox.cli.terminal.Output;
import outbox.cli.terminal.Table;
import outbox.config.Device;
import outbox.config.StoreConfig;
import outbox.config.Warnings;
import outbox.log.Entry;
import outbox.model.Filter;
import outbox.model.State;
import outbox.report.StatusJson;
import outbox.runner.Blocker;
import outbox.store.files.UnclaimedBodies;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Numbers;
import outbox.util.Sizes;

final class StatusCommand implements Command {
    private static final Flag CHECK = Flag.plain(
            "--check",
            "Speak Nagios: exit 0, 1 (parked, old or refused work, or nearly full), 2 (damaged or full) or 3 (unknown).");
    private static final Flag MAX_AGE =
            Flag.valued("--max-age", "DURATION", "With --check: how long work may wait before that is a warning (1h).");
    private static final Flag PROMETHEUS = Flag.plain("--prometheus", "Print Prometheus's text format.");

    private static final int MOST_GAPS_SHOWN = 5;

    @Override
    public Usage usage() {
        return new Usage(
                "",
                "Show what waits, what stopped, and why.",
                List.of("outbox status", "outbox status --check --max-age 6h"),
                "It also checks outbox.toml, and exits 78 if that is wrong.",
                List.of(Flag.JSON, CHECK, MAX_AGE, PROMETHEUS));
    }

    @Override
    public int failed(List<String> words, int code, Failure.@Nullable Type type) {
        if (!words.contains(CHECK.name())) {
            return code;
        }
        return type == Failure.Type.FULL ? Monitoring.CRITICAL : Monitoring.UNKNOWN;
    }

    @Override
    public int run(Arguments arguments, Session session) {
        arguments.exclude(PROMETHEUS, CHECK, Flag.JSON);
        arguments.require(MAX_AGE, CHECK);
        Duration maxAge = arguments.value(MAX_AGE, Durations::parse, Duration.ofHours(1));
        Configs.Loaded loaded = session.configs.load();
        StoreConfig config = loaded.config();
        Failure badConfig = loaded.fault();
        Warnings.of(config).forEach(session::warn);
        if (arguments.has(CHECK) && !session.store.exists()) {
            session.out.line(
                    "UNKNOWN: there is no store at " + session.store.folder().path());
            return Monitoring.UNKNOWN;
        }
        session.noteIfNoStore();
        session.store.auditIfDue();
        if (!arguments.has(CHECK) && !arguments.has(PROMETHEUS)) {
            session.nameDevice(loaded, session::warn);
        }
        Snapshot snapshot = Snapshot.take(session.store, config, session.now());
        Monitoring.Check check =
                Monitoring.check(snapshot, arguments.has(CHECK) ? concerns(session) : List.of(), maxAge, badConfig);
        if (arguments.has(Flag.JSON)) {
            StatusJson json = new StatusJson(session.store, session.host.clock(), ProcessContext.version());
            session.out.line(json.of(snapshot).toString());
        } else if (arguments.has(CHECK)) {
            session.out.line(check.line());
        } else if (arguments.has(PROMETHEUS)) {
            session.out.verbatim(Monitoring.prometheus(snapshot));
        } else {
            describe(snapshot, config, badConfig == null, session);
        }
        if (badConfig != null && !arguments.has(CHECK)) {
            throw badConfig;
        }
        return arguments.has(CHECK) ? check.code() : Exit.OK;
    }

    private static List<String> concerns(Session session) {
        List<String> concerns = new ArrayList<>();
        Entry refusal = session.log.refusalWithin(Duration.ofHours(1));
        if (refusal != null) {
            String whose = refusal.kind().isEmpty() ? "" : " for " + refusal.kind();
            concerns.add("work" + whose + " was refused in the last hour");
        }
        session.log.faults().forEach(fault -> concerns.add(fault.detail()));
        List<Entry> gaps = session.log.gapsWithin(Duration.ofHours(1));
        if (!gaps.isEmpty()) {
            concerns.add("a gap in the last hour: " + gaps.get(gaps.size() - 1).detail());
        }
        return concerns;
    }

    private static void describe(Snapshot snapshot, StoreConfig config, boolean configValid, Session session) {
        Output out = session.out;
        if (snapshot.kinds().isEmpty()) {
            out.line("Nothing has been enqueued.");
        } else {
            boolean drops = snapshot.total().counts().dropped() > 0;
            Table table = new Table(
                    out,
                    "KIND",
                    "PENDING",
                    "IN FLIGHT",
                    "PARKED",
                    "DELIVERED",
                    "OLDEST",
                    "SENT",
                    drops ? "DROPPED" : "");
            for (Snapshot.Kind kind : snapshot.kinds()) {

                table.add(
                        kind.name(),
                        String.valueOf(kind.count(State.PENDING)),
                        String.valueOf(kind.count(State.IN_FLIGHT)),
                        String.valueOf(kind.count(State.PARKED)),
                        String.valueOf(kind.count(State.DELIVERED)),
                        kind.oldest() == null
                                ? "-"
                                : Durations.format(kind.oldest().truncatedTo(ChronoUnit.SECONDS)),
                        Sizes.format(kind.sentBytes()),
                        drops ? String.valueOf(kind.counts().dropped()) : "");
            }
            table.print();
        }
        List<Entry> faults = session.log.faults();
        if (!snapshot.blockers().isEmpty() || !faults.isEmpty()) {
            out.line("");
        }
        for (Blocker blocker : snapshot.blockers()) {
            out.sentence(Phrases.blocker(blocker, session));
        }
        for (Entry fault : faults) {
            out.sentence(fault.detail() + " (since " + fault.lastAt().truncatedTo(ChronoUnit.SECONDS) + ")");
        }
        describeGaps(session);
        if (snapshot.total().count(State.PARKED) > 0) {
            Causes.of(session.store, Filter.of(Set.of(State.PARKED))).print(out, session);
        }
        out.line("");
        if (config.features().get(Device.class) != null && snapshot.device() != null) {
            out.sentence("Device: " + snapshot.device());
        }
        out.sentence("Runner: " + runner(snapshot, session));
        snapshot.pauses()
                .forEach((kind, intake) -> out.sentence(
                        "Paused: " + (kind.isEmpty() ? "all kinds" : kind) + (intake ? ", intake too" : "")));
        for (Allowance.Account account : snapshot.budgets()) {
            out.sentence("Budget: " + (account.kind().isEmpty() ? "the store" : account.kind()) + " has used "
                    + Sizes.format(account.spending().used()) + " of "
                    + account.budget().text());
        }
        out.sentence("Store:  " + session.store.folder().path() + " (" + Sizes.format(snapshot.size()) + " of "
                + Sizes.format(config.maxSize()) + (snapshot.full() ? "; full" : "") + ")");
        out.sentence("Config: "
                + (session.configs.file.exists()
                        ? session.configs.file.path() + (configValid ? "" : " (not valid)")
                        : "none"));
        if (!snapshot.damagedFiles().isEmpty()) {
            out.sentence("The store was damaged. Remove "
                    + snapshot.damagedFiles().get(0) + "* there once you have no use for it.");
        }
        if (!snapshot.unclaimedBodies().isEmpty()) {
            out.sentence("The database knows nothing of "
                    + Numbers.count(snapshot.unclaimedBodies().size(), "body file") + " there. " + UnclaimedBodies.LIST
                    + " lists what you may remove once you have no use for it.");
        }
    }

    private static void describeGaps(Session session) {
        List<Entry> gaps = session.log.gapsWithin(StatusJson.GAPS_SHOWN_FOR);
        if (gaps.isEmpty()) {
            return;
        }
        session.out.line("");
        int leftOut = Math.max(0, gaps.size() - MOST_GAPS_SHOWN);
        for (Entry gap : gaps.subList(leftOut, gaps.size())) {
            String times = gap.count() == 1 ? "" : gap.count() + " times, last ";
            session.out.sentence("Gap in " + gap.kind() + ": " + gap.detail() + " (" + times + "at "
                    + gap.lastAt().truncatedTo(ChronoUnit.SECONDS) + ")");
        }
        if (leftOut > 0) {
            session.out.sentence(session.suggest("log") + " lists " + Numbers.count(leftOut, "earlier gap") + ".");
        }
    }

    private static String runner(Snapshot snapshot, Session session) {
        if (snapshot.runner()) {
            return "running";
        }
        String text = "none";
        if (snapshot.total().count(State.PENDING) > 0) {
            text += "; " + session.suggest("run") + " sends what is due";
        }
        Instant last = session.attendance().lastRunAt();
        return last == null ? text : text + "; the last run was at " + last.truncatedTo(ChronoUnit.SECONDS);
    }
}
