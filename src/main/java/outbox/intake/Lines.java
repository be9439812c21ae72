package outbox.intake;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.util.Failure;
import outbox.util.Limits;

/** {@code enqueue --lines}: an operation per line, committed whenever the input pauses or enough has gathered. */
public final class Lines {
    public interface Listener {
        /** Called after each commit, with that commit's operations in order. */
        void stored(List<EnqueueResult.Stored> operations);

        void parked(long line, long id, String why);

        void droppedZeros(long line);

        /** A line was not stored, because the same was discarded. */
        void skipped();
    }

    private final Intake intake;
    private final StoreConfig config;
    private final EnqueueOptions options;
    private final Listener listener;
    private final GroupCommit.Patience patience;
    private final GroupCommit commits;
    private final List<EnqueueResult.Stored> stored = new ArrayList<>();

    public Lines(
            Intake intake,
            StoreConfig config,
            EnqueueOptions options,
            Listener listener,
            GroupCommit.Patience patience) {
        this.patience = patience;
        this.intake = intake;
        this.config = config;
        this.options = options;
        this.listener = listener;
        commits = new GroupCommit(intake, true);
    }

    /** Stops at the first line that cannot be kept at all. The lines before it are stored. */
    public void feed(InputStream in) throws IOException {
        LineReader reader =
                new LineReader(LineReader.Input.of(in), intake.folder(), options.takesJson(), listener::droppedZeros);
        try {
            while (!reader.ended()) {
                for (LineReader.Line line : read(reader)) {
                    gather(line);
                    if (commits.isFull(1)) {
                        commit();
                    }
                }
                if (reader.isPastLimit()) {
                    throw stoppedAt(reader.current(), Limits.lineTooLong());
                }
                if (!reader.ready()) {
                    commit();
                }
            }
        } finally {
            commit();
        }
    }

    private static List<LineReader.Line> read(LineReader reader) throws IOException {
        try {
            return reader.read();
        } catch (Failure e) {
            throw stoppedAt(reader.current(), e);
        }
    }

    private void gather(LineReader.Line line) {
        if (line.body() == null) {
            throw stoppedAt(line.number(), Limits.lineTooLong());
        }
        LineDraft draft = LineDraft.of(line, options, "");
        commits.add(draft.operation(), result -> report(line, result, draft.fault()));
    }

    private void report(LineReader.Line line, EnqueueResult result, @Nullable Failure fault) {
        if (result instanceof EnqueueResult.Refused refused) {
            throw stoppedAt(line.number(), refused.failure());
        }
        if (result instanceof EnqueueResult.Stored one) {
            stored.add(one);
            Failure why = fault != null ? fault : one.conflict();
            if (why != null) {
                listener.parked(line.number(), one.id(), why.sentence());
            }
        } else {
            listener.skipped();
        }
        line.release();
    }

    private void commit() {
        try {
            commits.commit(config, (refused, refusal) -> {
                announceStored();
                return patience.waitsOut(refused, refusal);
            });
        } finally {
            announceStored();
        }
    }

    private void announceStored() {
        listener.stored(stored);
        stored.clear();
    }

    private static Failure stoppedAt(long line, Failure why) {
        return why.at("stopped at line " + line + (line > 1 ? ", with the lines before it stored" : ""));
    }
}
