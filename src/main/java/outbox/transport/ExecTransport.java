package outbox.transport;

import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.config.OnReply;
import outbox.model.Cause;
import outbox.model.Lane;
import outbox.model.Outcome;
import outbox.request.Content;
import outbox.request.KeptReply;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.util.Durations;

/** Hands the body to a command, and reads the outcome from its exit code. */
public final class ExecTransport {
    private static final int DATA_ERROR = 65;
    private static final int UNAVAILABLE = 69;
    private static final int SIGNALLED = 128;

    private final Subprocesses subprocesses;

    public ExecTransport(Subprocesses subprocesses) {
        this.subprocesses = subprocesses;
    }

    public Outcome send(Request request) throws NotSent {
        Body body = request.terms().gzip()
                ? Gzip.of(request.content().bodyOrEmpty())
                : request.content().bodyOrEmpty();
        Subprocesses.Result result;
        try (ReplyBuffer output =
                new ReplyBuffer(request.replySinks(), "", "", request.terms().replyBytes())) {
            result = subprocesses.run(
                    request.endpoint().exec(), variables(request, body), body, output, request.timeout());
        }
        Integer exit = result.exit();
        if (result.aborted() && exit == null) {
            return Outcome.timedOut("the runner stopped before the command ended, and killed it")
                    .because(Cause.STOPPED);
        }
        if (exit == null) {
            return Outcome.timedOut(
                    "the command timed out after " + Durations.format(request.timeout()) + " and was killed");
        }
        Outcome.Type usual = switch (exit) {
            case 0 -> Outcome.Type.DONE;
            case DATA_ERROR -> Outcome.Type.REJECTED;
            case UNAVAILABLE -> Outcome.Type.UNAVAILABLE;
            default -> Outcome.Type.RETRY;
        };
        Outcome.Type type = request.endpoint().replies().statuses().getOrDefault(exit, usual);
        Set<Outcome.Mark> marks = EnumSet.noneOf(Outcome.Mark.class);
        if (type == Outcome.Type.REJECTED) {
            marks.add(Outcome.Mark.BAD_BODY);
        }
        if (type == Outcome.Type.UNAVAILABLE) {
            marks.add(Outcome.Mark.SILENT);
        }
        if (type == Outcome.Type.RETRY && exit > SIGNALLED) {
            marks.add(Outcome.Mark.UNANSWERED);
        }
        if (result.cut()) {
            marks.add(Outcome.Mark.CUT);
        }
        List<String> secrets = request.content().secrets();
        KeptReply reply = KeptReply.of(Map.of(), result.out(), null).without(secrets);
        if (result.partial()) {
            reply = reply.asPart();
        }
        String words = result.err().length() > 0 ? Secrets.quote(result.err(), secrets) : Secrets.quote(reply.text());
        return Outcome.of(type, "exit " + exit + " " + words, marks)
                .withStatus(exit)
                .keeping(type == Outcome.Type.DONE ? reply : reply.textOnly())
                .costing(body.length());
    }

    private static Map<String, String> variables(Request request, Body body) {
        if (request.id() == Request.Identity.NO_OPERATION) {
            return Map.of("OUTBOX_KIND", request.lane().kind());
        }
        Map<String, String> variables = variables(
                request.id(), request.key(), request.lane(), request.content().withBody(body), request.attempt());
        Duration age = request.past().age();
        if (age != null) {
            variables.put("OUTBOX_AGE", String.valueOf(age.toSeconds()));
        }
        describeDelivered(request, variables);
        return variables;
    }

    /** What a command is told of the operation whose body it reads. */
    public static Map<String, String> variables(long id, String key, Lane lane, Content content, int attempt) {
        Map<String, String> variables = new HashMap<>();
        variables.put("OUTBOX_KEY", key);
        variables.put("OUTBOX_ID", String.valueOf(id));
        variables.put("OUTBOX_KIND", lane.kind());
        variables.put("OUTBOX_GROUP", lane.group());
        variables.put("OUTBOX_ATTEMPT", String.valueOf(attempt));
        variables.put("OUTBOX_LENGTH", String.valueOf(content.bodyOrEmpty().length()));
        variables.put("OUTBOX_METHOD", content.method());
        variables.put("OUTBOX_URL", content.url());
        String fileName = content.options().get(Options.Name.FILE_NAME);
        if (fileName != null) {
            variables.put("OUTBOX_FILE_NAME", fileName);
        }
        return variables;
    }

    /** A call of {@code on_reply} tells its command about the operation that was delivered, and not about itself. */
    private static void describeDelivered(Request request, Map<String, String> variables) {
        Options options = request.content().options();
        if (!options.has(Options.Name.DELIVERED_ID)) {
            return;
        }
        variables.put("OUTBOX_KIND", OnReply.ownerOf(request.lane().kind()));
        Map<String, Options.Name> sources = Map.of(
                "OUTBOX_ID", Options.Name.DELIVERED_ID,
                "OUTBOX_KEY", Options.Name.DELIVERED_KEY,
                "OUTBOX_GROUP", Options.Name.DELIVERED_GROUP,
                "OUTBOX_METHOD", Options.Name.DELIVERED_METHOD,
                "OUTBOX_URL", Options.Name.DELIVERED_URL,
                "OUTBOX_STATUS", Options.Name.DELIVERED_STATUS);
        sources.forEach(
                (variable, option) -> variables.put(variable, Objects.requireNonNullElse(options.get(option), "")));
    }
}
