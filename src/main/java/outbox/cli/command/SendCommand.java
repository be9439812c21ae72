package outbox.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.curl.CurlData;
import outbox.cli.curl.RequestFlags;
import outbox.cli.report.Phrases;
import outbox.cli.session.Configs;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueResult;
import outbox.intake.NewOperation;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.State;
import outbox.runner.ReplyWaiter;
import outbox.store.files.ScratchFile;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Sizes;

final class SendCommand implements Command {
    private static final Flag OUTPUT = Flag.valued("-o --output", "FILE", "Write the reply here in place of stdout.");
    private static final Flag MAX_TIME =
            Flag.valued("-m --max-time", "DURATION", "Leave it queued after this long (30s; 0 for no limit).");
    private static final Flag REQUIRE =
            Flag.plain("--require-delivery", "Exit 75 in place of 0 if it is still queued.");
    private static final Flag FAIL = Flag.plain("-f --fail", "Do not print the reply to a rejected request.");

    private static final Duration USUAL_WAIT = Duration.ofSeconds(30);

    @Override
    public Usage usage() {
        return new Usage(
                "[URL]",
                "Store a request, try it now, and print the reply.",
                List.of("outbox send -fsS https://api.example.com/orders --json @order.json"),
                "Earlier operations of its lane go first. If it cannot be delivered now it stays queued for"
                        + " `outbox run`, and the exit code is still 0, so that no script sends it"
                        + " twice. It is 1 if the operation parked.",
                RequestFlags.with(OUTPUT, MAX_TIME, REQUIRE, FAIL));
    }

    @Override
    public boolean stores() {
        return true;
    }

    @Override
    public int run(Arguments arguments, Session session) {
        Configs.Loaded loaded = session.loadConfig();
        StoreConfig config = loaded.config();
        Duration given = requireNonNullElse(arguments.value(MAX_TIME, Durations::parse), USUAL_WAIT);
        Duration maxTime = given.isZero() ? Duration.ofDays(365) : given;
        Path output = outputFile(arguments, session);
        RequestFlags.Parsed parsed = new RequestFlags(arguments, CurlData.of(session)).parse(config);
        NewOperation draft = parsed.options().draft(parsed.body());
        ScratchFile replyFile = replyFile(session);
        EnqueueResult.Stored stored = session.intake().admit(draft, config, replyFile);
        EnqueueCommand.noteDropped(session, stored.dropped());
        int queued = arguments.has(REQUIRE) ? Exit.WAITING : Exit.OK;

        if (!loaded.maySend()) {
            session.warn("queued as #" + stored.id() + ", and not delivered yet.");
            return queued;
        }
        ReplyWaiter waiter = new ReplyWaiter(session.store, config, session.host.clock(), stored.id(), maxTime);
        session.host.onSignal().accept(waiter::stop);
        ReplyWaiter.Result result;
        try {
            waiter.await(session.transport(), session.host.random(), event -> noteOther(event, stored.id(), session));
            result = waiter.result(replyFile);
        } catch (Failure e) {
            session.warn("#" + stored.id() + " is stored, but: " + e.sentence());
            return queued;
        }
        Operation operation = result.operation();
        if (operation == null) {
            session.warn("#" + stored.id() + " is no longer in the store: it was delivered long ago, or removed");
            return queued;
        }
        if (operation.state() == State.DELIVERED) {
            print(result, output, session);
            return Exit.OK;
        }
        if (operation.state() == State.PARKED) {
            if (!arguments.has(FAIL)) {
                print(result, output, session);
            }
            session.warn(Phrases.parked(operation, 1));
            session.say(Phrases.whatNext(session, operation.id()));
            return Exit.PARKED;
        }
        String why = result.blocker() == null ? "" : " " + Phrases.blocker(result.blocker(), session) + ".";
        session.warn("queued as #" + operation.id() + ", and not delivered yet." + why + " " + session.suggest("run")
                + " will send it.");
        return queued;
    }

    private static void noteOther(Event event, long id, Session session) {
        if (event instanceof Event.Parked parked
                && !(parked.operation().id() <= id && id <= parked.operation().lastId())) {
            session.warn(Phrases.parked(parked.operation(), parked.count()));
        }
    }

    private static ScratchFile replyFile(Session session) {
        try {
            return new ScratchFile(session.store.folder());
        } catch (IOException e) {
            throw session.store.folder().unusable(e);
        }
    }

    /** Refused before anything is stored, while failing is still harmless. */
    private static @Nullable Path outputFile(Arguments arguments, Session session) {
        String name = arguments.text(OUTPUT);
        if (name == null || name.equals("-")) {
            return null;
        }
        Path file = session.host.directory().resolve(name);
        if (Files.isDirectory(file)
                || !Files.isWritable(Files.exists(file) ? file : requireNonNull(file.getParent()))) {
            throw new Failure(Failure.Type.MISSING, "cannot write to " + name + "; nothing was stored");
        }
        return file;
    }

    private static void print(ReplyWaiter.Result result, @Nullable Path output, Session session) {
        Body reply = result.reply().body();
        if (output == null) {
            session.out.body(reply);
        } else {
            try (OutputStream out = Files.newOutputStream(output)) {
                reply.writeTo(out);
            } catch (IOException e) {
                session.warn(
                        "the request was sent, but its reply cannot be written to " + output + ": " + Failure.cause(e));
            }
        }
        if (result.reply().cut()) {
            session.warn("the reply was cut at " + Sizes.format(reply.length()));
        }
    }
}
