package outbox.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import outbox.admin.Queries;
import outbox.body.Body;
import outbox.body.JsonObject;
import outbox.body.Text;
import outbox.chain.Chain;
import outbox.chain.Link;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.report.Phrases;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.cli.terminal.Output;
import outbox.cli.terminal.Terminal;
import outbox.model.Attempt;
import outbox.model.Batch;
import outbox.model.DeliveryState;
import outbox.model.KeyTrace;
import outbox.model.Operation;
import outbox.model.OperationJson;
import outbox.model.Reason;
import outbox.model.State;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.store.files.Folder;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Labels;
import outbox.util.Limits;
import outbox.util.Numbers;
import outbox.util.Sizes;

final class ShowCommand implements Command {
    private static final Flag KEY = Flag.valued("--key", "KEY", "Find it by its key, or by its batch's.");
    private static final Flag BODY = Flag.plain("--body", "Write only the exact bytes of the body.");
    private static final Flag REPLY = Flag.plain("--reply", "Write only the last reply, of which 4 KiB are kept.");

    private static final int PREVIEW_CHARS = 300;

    @Override
    public Usage usage() {
        return new Usage(
                "[ID]",
                "Show one operation, with its recent attempts and reply.",
                List.of("outbox show 57", "outbox show --key sale-1041 --body"),
                "Secrets are masked unless you ask. Of a delivered operation a receipt is left:"
                        + " the body and the headers' values are gone, unless its kind has keep_delivered.",
                List.of(KEY, Flag.KIND, BODY, REPLY, Flag.JSON, Flag.REVEAL));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        arguments.exclude(BODY, REPLY, Flag.JSON);
        arguments.exclude(REPLY, Flag.JSON);
        List<Queries.Entry> found = find(arguments, session);
        if (found.isEmpty()) {
            return trace(arguments, session);
        }
        if (found.size() > 1 && arguments.has(BODY, REPLY)) {
            throw Failure.data("that key belongs to " + found.size() + " operations, from #"
                    + found.get(0).operation().id() + " on; give an id or a --kind");
        }
        for (Queries.Entry entry : found) {
            if (arguments.has(BODY)) {
                body(entry.operation(), session);
            } else if (arguments.has(REPLY)) {
                session.out.body(reply(entry, arguments.has(Flag.REVEAL)));
                noteIfOnlyAPart(entry, session);
            } else if (arguments.has(Flag.JSON)) {
                session.out.line(json(entry, arguments.has(Flag.REVEAL)).toString());
            } else {
                describe(entry, arguments.has(Flag.REVEAL), session);
            }
        }
        return Exit.OK;
    }

    private static List<Queries.Entry> find(Arguments arguments, Session session) {
        String key = arguments.text(KEY);
        Set<String> kinds = arguments.texts(Flag.KIND);
        if (arguments.operands().size() != (key == null ? 1 : 0)) {
            throw Failure.usage("give one id, or --key");
        }
        if (key != null) {
            session.noteIfNoStore();
            return ofKinds(Queries.withKey(session.store, key), kinds);
        }
        long id = Selectors.id(arguments.operands().get(0));
        session.noteIfNoStore();
        List<Queries.Entry> found = ofKinds(Queries.withId(session.store, id), kinds);
        if (found.isEmpty()) {
            throw new Failure(Failure.Type.MISSING, "there is no operation #" + id);
        }
        return found;
    }

    /** All of them, if no kind is named. */
    private static List<Queries.Entry> ofKinds(List<Queries.Entry> entries, Set<String> kinds) {
        return entries.stream()
                .filter(entry -> kinds.isEmpty()
                        || kinds.contains(entry.operation().lane().kind()))
                .toList();
    }

    /** A key that a caller gave outlasts its operation. */
    private static int trace(Arguments arguments, Session session) {
        String key = requireNonNull(arguments.text(KEY));
        Set<String> kinds = arguments.texts(Flag.KIND);
        List<KeyTrace> traces = Queries.traces(session.store, key).stream()
                .filter(trace -> kinds.isEmpty() || kinds.contains(trace.kind()))
                .toList();
        if (traces.isEmpty() || arguments.has(BODY, REPLY)) {
            throw new Failure(Failure.Type.MISSING, "there is no operation with the key \"" + key + "\"");
        }
        for (KeyTrace trace : traces) {
            String state = Labels.of(trace.removal() == null ? State.DELIVERED : trace.removal());
            session.out.line(
                    arguments.has(Flag.JSON)
                            ? new JsonObject()
                                    .put("id", trace.id())
                                    .put("key", key)
                                    .put("kind", trace.kind())
                                    .put("state", state)
                                    .toString()
                            : "#" + trace.id() + " was " + state + ", and only its key is still known");
        }
        return traces.stream().allMatch(trace -> trace.removal() != null) ? Exit.MISSING : Exit.OK;
    }

    private static void body(Operation operation, Session session) {
        if (operation.isReceipt()) {
            throw Failure.data("#" + operation.id() + " is delivered, and its body is no longer kept");
        }
        session.out.body(operation.content().bodyOrEmpty());
    }

    private static JsonObject json(Queries.Entry entry, boolean reveal) {
        Operation operation = entry.operation();
        byte[] reply = reply(entry, reveal).bytes();
        Body body = operation.content().body();
        return OperationJson.of(operation, entry.nextAttemptAt(), reveal)
                .put("headers", headers(operation, reveal))
                .put("options", options(operation, reveal))
                .put("after", links(operation))
                .put("body_bytes", body == null ? null : body.length())
                .put(
                        "uploaded_bytes",
                        entry.checkpoint().state().isEmpty()
                                ? null
                                : entry.checkpoint().done())
                .put(
                        "history",
                        Attempt.parse(operation.delivery().last().history()).stream()
                                .map(attempt -> new JsonObject()
                                        .put("at", attempt.at())
                                        .put("outcome", attempt.outcome())
                                        .put("detail", attempt.detail()))
                                .toList())
                .put("reply", reply.length == 0 ? null : new String(reply, UTF_8));
    }

    private static void describe(Queries.Entry entry, boolean reveal, Session session) {
        Operation operation = entry.operation();
        Instant next = entry.nextAttemptAt();
        Output out = session.out;
        DeliveryState delivery = operation.delivery();
        Reason reason = delivery.parkedReason();
        out.sentence("#" + operation.id() + " " + Labels.of(operation.state())
                + (reason == null ? "" : ", " + Labels.of(reason))
                + (delivery.lastError() == null ? "" : ": " + Phrases.error(operation)));
        field(out, "request", new KindUrls(session).request(operation, reveal));
        headers(operation, reveal).forEach(header -> field(out, "", header));
        options(operation, reveal).forEach(option -> field(out, "option", option));
        links(operation).forEach(link -> field(out, "after", link));
        Body body = operation.content().body();
        if (body != null) {
            field(out, "body", Sizes.format(body.length()) + preview(operation, body, reveal));
            if (!entry.checkpoint().state().isEmpty()) {
                field(out, "uploaded", Phrases.share(entry.checkpoint().done(), body.length()));
            }
        }
        String group = operation.lane().group();
        field(out, "kind", operation.lane().kind() + (group.isEmpty() ? "" : ", group " + group));
        field(out, "key", operation.key());
        Batch batch = operation.batch();
        if (batch != null) {
            String size = batch.size() > 0 ? ", of " + Numbers.count(batch.size(), "operation") : "";
            field(out, "batch", batch.key() + size);
        }
        String age = Durations.format(Duration.between(operation.enqueuedAt(), session.now()));
        field(out, "enqueued", time(operation.enqueuedAt()) + ", " + age + " ago");
        Duration ttl = operation.expiry().length(null);
        if (ttl != null) {
            field(out, "ttl", Durations.format(ttl));
        }
        String due = next != null && next.isAfter(session.now()) ? "; the next at " + time(next) : "";
        field(out, "attempts", delivery.attempts() + due);
        Attempt.parse(delivery.last().history())
                .forEach(attempt ->
                        field(out, "", time(attempt.at()) + " " + attempt.outcome() + ": " + attempt.detail()));
        String words = Text.shorten(new String(reply(entry, reveal).bytes(), UTF_8), PREVIEW_CHARS);
        // The first line has it already, if it was the error.
        if (!Phrases.error(operation).endsWith(words)) {
            field(out, "reply", words);
        }
        if (reason == Reason.ORPHANED) {
            out.sentence("It comes back when its parent is retried or amended. To send it without: "
                    + session.suggest("retry " + operation.id() + " --force") + ".");
        } else if (reason != null && Phrases.hasLostItsReply(operation)) {
            out.sentence(Phrases.discardOnly(session, String.valueOf(operation.id())));
        } else if (reason != null) {
            String force = delivery.superseded() ? " --force" : "";
            out.sentence("Send it again with " + session.suggest("retry " + operation.id() + force)
                    + ", change it with "
                    + session.suggest("amend " + operation.id() + (operation.json() ? " --json" : " -d") + " @FILE")
                    + ", or drop it with " + session.suggest("discard " + operation.id()) + ".");
        }
    }

    private static void noteIfOnlyAPart(Queries.Entry entry, Session session) {
        if (entry.reply().length() >= Limits.KEPT_REPLY_BYTES) {
            session.warn("this is only a part of the reply: its first " + Sizes.format(Limits.KEPT_REPLY_BYTES)
                    + " are kept. With on_reply in " + Folder.CONFIG + ", a command gets each reply whole.");
        } else if (Queries.hasPartialReply(session.store, entry.operation().id())) {
            session.warn("this is only a part of the reply, which broke off");
        }
    }

    private static Body reply(Queries.Entry entry, boolean reveal) {
        return reveal ? entry.reply() : Secrets.maskReply(entry.reply());
    }

    private static List<String> options(Operation operation, boolean reveal) {
        Options options = operation.content().options().without(Options.Name.AFTER);
        return (reveal ? options.values() : options.masked())
                .entrySet().stream()
                        .map(option -> option.getKey() + (option.getValue().isEmpty() ? "" : "=" + option.getValue()))
                        .toList();
    }

    /** The parents that the operation still waits for, as --after and --bind take them. */
    private static List<String> links(Operation operation) {
        return !operation.isHeadIntact()
                ? List.of()
                : Chain.of(operation.content().options()).links().stream()
                        .filter(Link.Open.class::isInstance)
                        .map(Link::text)
                        .toList();
    }

    private static List<String> headers(Operation operation, boolean reveal) {
        return operation.content().headers().list().stream()
                .map(header -> operation.isReceipt()
                        ? header.name()
                        : header.name() + ": " + (reveal ? header.value() : Secrets.mask(header)))
                .toList();
    }

    /** Empty for a body that is not text. */
    private static String preview(Operation operation, Body body, boolean reveal) {
        String start;
        try {
            start = new String(body.slice(0, Math.min(body.length(), 4096)).bytes(), UTF_8);
        } catch (UncheckedIOException partLost) {
            return "";
        }
        String text = Text.shorten(
                reveal
                        ? start
                        : Secrets.maskFields(
                                Secrets.scrub(start, operation.content().secrets())),
                PREVIEW_CHARS);
        return text.isEmpty() || text.indexOf(0xfffd) >= 0 ? "" : ": " + text;
    }

    /** A long value goes on under itself. */
    private static void field(Output out, String label, String value) {
        String rest = Terminal.escape(value);
        int width = out.isTerminal() ? Math.max(20, out.columns() - 12) : Integer.MAX_VALUE;
        for (String lead = label; !rest.isEmpty(); lead = "") {
            int space = rest.length() <= width ? rest.length() : rest.lastIndexOf(' ', width);
            int cut = space > width / 2 || rest.length() <= width ? space : width;
            out.line("  " + Terminal.pad(lead, 10) + rest.substring(0, cut));
            rest = rest.substring(cut).stripLeading();
        }
    }

    private static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
