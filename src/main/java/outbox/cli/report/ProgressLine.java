package outbox.cli.report;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.cli.session.Session;
import outbox.cli.terminal.Output;
import outbox.cli.terminal.Terminal;
import outbox.model.Destination;
import outbox.model.Event;

/** The line on a terminal that shows how far a run has got. The caller keeps threads apart. */
final class ProgressLine {
    private static final Duration REDRAW = Duration.ofMillis(100);

    private final Session session;
    private final RunSummary summary;
    private final boolean isShown;
    private final Map<Destination, String> troubles = new LinkedHashMap<>();
    private Event.@Nullable Uploaded upload;

    /** An uptime; null while the line is not on the screen. */
    private @Nullable Duration drawnAt;

    ProgressLine(Session session, RunSummary summary, boolean isShown) {
        this.session = session;
        this.summary = summary;
        this.isShown = isShown;
    }

    void follow(Event event) {
        if (!isShown) {
            return;
        }
        if (changesWhatIsShown(event) || drawnAt == null || session.host.clock().hasReached(drawnAt.plus(REDRAW))) {
            draw();
        }
    }

    void draw() {
        if (isShown) {
            drawnAt = session.host.clock().uptime();
            Output terminal = session.host.err();
            terminal.verbatim("\r" + Terminal.fit(text(), terminal.columns() - 1) + "\033[K");
            terminal.flush();
        }
    }

    void clear() {
        if (drawnAt != null) {
            session.host.err().verbatim("\r\033[K");
            session.host.err().flush();
            drawnAt = null;
        }
    }

    /** Notes the event, and says whether an upload or a trouble has appeared, or a trouble has ended. */
    private boolean changesWhatIsShown(Event event) {
        if (event instanceof Event.Uploaded further) {
            boolean isFirst = upload == null;
            upload = further;
            return isFirst;
        }
        if (event instanceof Event.Unreachable down) {
            return troubles.put(down.destination(), down.why()) == null;
        }
        if (event instanceof Event.Outage outage) {
            return troubles.put(outage.destination(), outage.why()) == null;
        }
        if (event instanceof Event.Reachable up) {
            return troubles.remove(up.destination()) != null;
        }
        if (event instanceof Event.Delivered done
                && upload != null
                && upload.id() == done.operation().id()) {
            upload = null;
        }
        return false;
    }

    private String text() {
        String share = upload == null ? "" : "; #" + upload.id() + ": " + Phrases.share(upload.done(), upload.length());
        String trouble = troubles.entrySet().stream()
                .findFirst()
                .map(down -> "; " + down.getKey().name() + ": " + down.getValue())
                .orElse("");
        return summary.counts() + share + trouble;
    }
}
