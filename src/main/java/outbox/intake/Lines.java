package outbox.intake;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Text;
import outbox.config.StoreConfig;
import outbox.model.Outcome;
import outbox.util.Failure;

/** {@code enqueue --lines}: an operation per line, committed whenever the input pauses or enough has gathered. */
public final class Lines {
    public interface Listener {
        /** Called after each commit, with that commit's operations in order. */
        void stored(List<EnqueueResult.Stored> operations);

        void parked(long line, long id, String why);
    }

    private record Entry(
            LineReader.Line line,
            NewOperation draft,
            @Nullable String fault) {}

    private static final int GROUP_LINES = 2000;
    private static final int GROUP_BYTES = 512 << 10;

    private final Intake intake;
    private final StoreConfig config;
    private final EnqueueOptions template;
    private final Listener listener;
    private final List<Entry> gathered = new ArrayList<>();
    private long gatheredBytes;

    public Lines(Intake intake, StoreConfig config, EnqueueOptions template, Listener listener) {
        this.intake = intake;
        this.config = config;
        this.template = template;
        this.listener = listener;
    }

    /** Stops at the first line that cannot be kept at all. The lines before it are stored. */
    public void feed(InputStream in) throws IOException {
        LineReader reader = new LineReader(in, intake.folder());
        while (!reader.ended()) {
            try {
                reader.read().forEach(this::gather);
            } catch (Failure e) {
                commit();
                throw stoppedAt(reader.current(), e);
            } catch (IOException e) {
                commit();
                throw e;
            }
            if (gathered.size() >= GROUP_LINES || gatheredBytes >= GROUP_BYTES || reader.ended() || !reader.ready()) {
                commit();
            }
        }
    }

    private void gather(LineReader.Line line) {
        gatheredBytes += line.body().length();
        try {
            gathered.add(new Entry(line, template.draft(line.body()), null));
        } catch (Failure e) {
            gathered.add(invalid(line, e));
        }
    }

    private Entry invalid(LineReader.Line line, Failure why) {
        return new Entry(
                line,
                template.invalid(
                        line.body(),
                        Text.shorten(why.at("line " + line.number()).sentence(), Outcome.DETAIL_CHARS)),
                why.sentence());
    }

    private void commit() throws IOException {
        while (!gathered.isEmpty()) {
            List<Entry> group = gathered.subList(0, Math.min(gathered.size(), 2 * GROUP_LINES));
            List<EnqueueResult> verdicts = admit(group);
            List<EnqueueResult.Stored> stored = new ArrayList<>(verdicts.size());
            for (EnqueueResult verdict : verdicts) {
                if (verdict instanceof EnqueueResult.Stored one) {
                    Entry entry = group.get(stored.size());
                    stored.add(one);
                    if (entry.fault != null) {
                        listener.parked(entry.line.number(), one.id(), entry.fault);
                    }
                    if (entry.line.spool() != null) {
                        entry.line.spool().close();
                    }
                }
            }
            listener.stored(stored);
            gathered.subList(0, stored.size()).clear();
            if (verdicts.get(verdicts.size() - 1) instanceof EnqueueResult.Refused refused) {
                Entry entry = gathered.get(0);
                if (refused.failure().type() != Failure.Type.CONFLICT || entry.fault != null) {
                    throw stoppedAt(entry.line.number(), refused.failure());
                }
                // From a pipe this is the only copy, so it is kept like any other bad line.
                gathered.set(0, invalid(entry.line, refused.failure()));
            }
        }
        gatheredBytes = 0;
    }

    private List<EnqueueResult> admit(List<Entry> group) {
        List<NewOperation> drafts = new ArrayList<>(group.size());
        for (Entry entry : group) {
            drafts.add(entry.draft);
        }
        try {
            return intake.admit(drafts, config, true);
        } catch (Failure e) {
            throw stoppedAt(group.get(0).line.number(), e);
        }
    }

    private static Failure stoppedAt(long line, Failure why) {
        return why.at("stopped at line " + line + (line > 1 ? ", with the lines before it stored" : ""));
    }
}
