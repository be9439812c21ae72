package outbox.cli.command;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.admin.Rewrite;
import outbox.body.Body;
import outbox.body.Text;
import outbox.cli.session.ProcessContext;
import outbox.cli.terminal.Terminal;
import outbox.model.Operation;
import outbox.request.Secrets;
import outbox.transport.ExecTransport;
import outbox.transport.Subprocesses;
import outbox.transport.TransportContext;
import outbox.util.Failure;

/** The command of {@code amend --exec}: it runs in the caller's directory, and a terminal sees how far it has come. */
final class ShellPipe implements Rewrite.Pipe {
    private static final Duration REDRAW = Duration.ofMillis(100);
    private static final int COMPLAINT_LENGTH = 1000;

    private final ProcessContext host;
    private final List<String> command;
    private final Interruption interruption;
    private final Subprocesses subprocesses;
    private final long total;
    private long done;
    private String complaint = "";
    private @Nullable String firstWarning;

    /** An uptime; null while no progress is shown. */
    private @Nullable Duration redrawAt;

    /** @param total how many bodies there are, for a terminal */
    ShellPipe(ProcessContext host, String script, Interruption interruption, long total) {
        this.host = host;
        this.interruption = interruption;
        this.total = total;
        command = List.of("/bin/sh", "-c", script);
        subprocesses = new Subprocesses(new TransportContext(host.environment(), host.directory(), host.clock(), ""));
    }

    @Override
    public void run(Operation operation, Body input, OutputStream output) throws IOException {
        interruption.ends(subprocesses::killAll);
        stopIfInterrupted();
        showProgress();
        complaint = "";
        Subprocesses.Piped piped;
        try {
            piped = subprocesses.pipe(command, variables(operation), input, output);
        } finally {
            stopIfInterrupted();
        }
        done++;
        String said = Text.of(piped.err().bytes()).strip();
        complaint = Text.shorten(Secrets.scrub(said, operation.content().secrets()), COMPLAINT_LENGTH);
        if (piped.exit() != 0) {
            throw new IOException("exit " + piped.exit());
        }
        if (firstWarning == null && !complaint.isEmpty()) {
            firstWarning = "for #" + operation.id() + " the command exited 0, and said: " + complaint;
        }
    }

    /** The first stderr of a run that succeeded. It may be the only sign that an early part of a pipeline failed. */
    @Nullable
    String firstWarning() {
        return firstWarning;
    }

    @Override
    public String complaint() {
        return complaint;
    }

    void stopIfInterrupted() {
        if (interruption.hasHappened()) {
            throw Failure.data("interrupted. Nothing was changed.");
        }
    }

    void clearProgress() {
        if (redrawAt != null) {
            draw("");
        }
    }

    private Map<String, String> variables(Operation operation) {
        Map<String, String> variables = ExecTransport.variables(
                operation.id(),
                operation.key(),
                operation.lane(),
                operation.content(),
                operation.delivery().attempts() + 1);
        long age = Duration.between(operation.enqueuedAt(), host.clock().now()).toSeconds();
        variables.put("OUTBOX_AGE", String.valueOf(Math.max(0, age)));
        return variables;
    }

    private void showProgress() {
        if (host.err().isTerminal() && (redrawAt == null || host.clock().hasReached(redrawAt))) {
            redrawAt = host.clock().uptime().plus(REDRAW);
            draw(done + " of " + Math.max(total, done) + " piped; nothing is changed yet");
        }
    }

    private void draw(String text) {
        host.err().verbatim("\r" + Terminal.fit(text, host.err().columns() - 1) + "\033[K");
        host.err().flush();
    }
}
