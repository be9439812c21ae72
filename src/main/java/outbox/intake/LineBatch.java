package outbox.intake;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import outbox.body.Body;
import outbox.body.Utf16;
import outbox.config.StoreConfig;
import outbox.room.CapacityCheck;
import outbox.store.tables.Transaction;
import outbox.util.Failure;

/**
 * A commit's worth of lines from a file that can be read again. As many as fit are stored, in the commit that notes how
 * far that got. The rest are not refused: they wait in the file.
 */
public final class LineBatch implements AutoCloseable {
    /**
     * What is left to read of a file.
     *
     * @param start the file's first two bytes, which say how it is encoded
     * @param isWhole nothing will be added, so a last line needs no line end
     * @param mayBeCut such a line may be only the first half of one, and must not be sent
     */
    public record Rest(String name, Body start, InputStream bytes, LinePlace from, boolean isWhole, boolean mayBeCut) {}

    /**
     * What a commit has taken.
     *
     * @param isAtEnd no whole line comes after {@code place}
     * @param losses a sentence on each part before {@code place} that could not be stored
     */
    public record Taken(int count, LinePlace place, boolean lacksRoom, boolean isAtEnd, List<String> losses) {}

    private record Loss(long line, String why) {}

    private static final String CUT =
            "it has no line end and its writer is still at work, so a rotation may have cut it";

    private final Intake intake;
    private final StoreConfig config;
    private final EnqueueOptions options;
    private final List<NewOperation> operations = new ArrayList<>();

    /** For each operation, where reading must go on if it is not stored. */
    private final List<LinePlace> before = new ArrayList<>();

    private final List<LineReader.Line> collected = new ArrayList<>();
    private final List<Loss> losses = new ArrayList<>();
    private LinePlace place = LinePlace.START;
    private long weight;
    private boolean isAtEnd;

    public LineBatch(Intake intake, StoreConfig config, EnqueueOptions options) {
        this.intake = intake.forPatientCaller();
        this.config = config;
        this.options = options;
    }

    /** Reads up to {@code most} lines. If it throws, the lines that were read before can still be stored. */
    public void read(Rest rest, boolean skipsFirst, int most) throws IOException {
        place = rest.from();
        byte[] start = rest.start().bytes();
        boolean utf16 = Utf16.isBom(start);
        InputStream text = utf16 ? Utf16.restToUtf8(rest.bytes(), start) : rest.bytes();
        LineReader.Input input = new LineReader.Input(text, place, utf16, rest.isWhole());
        try (LineReader reader = new LineReader(input, intake.folder(), options.takesJson(), this::noteZeros)) {
            String name = rest.name() + ", ";
            while (!reader.ended()) {
                List<LineReader.Line> lines = reader.read();
                lines.stream().filter(line -> line.collector() != null).forEach(collected::add);
                for (LineReader.Line line : lines) {
                    if (operations.size() >= most || weight >= GroupCommit.FULL_BYTES) {
                        return;
                    }
                    if (!(skipsFirst && line.isFirst())) {
                        gather(rest.mayBeCut() && line.hasNoEnd() ? line.withFlaw(CUT) : line, name);
                    }
                    place = line.after();
                }
                place = reader.place();
            }
            isAtEnd = true;
        }
    }

    /** What {@link #store} takes if all fits. */
    public Taken all() {
        return new Taken(operations.size(), place, false, isAtEnd, lossesBefore(place, isAtEnd));
    }

    /** {@code rider} runs within the commit. If it throws, nothing is stored. */
    public Taken store(BiConsumer<Transaction, Taken> rider) {
        return taken(intake.admit(
                operations, config, true, (transaction, results) -> rider.accept(transaction, taken(results))));
    }

    @Override
    public void close() {
        collected.forEach(LineReader.Line::release);
    }

    /** A line that could never be stored must not hold up those behind it. */
    private void gather(LineReader.Line line, String name) {
        if (line.body() == null) {
            noteSkipped(line, "is over the limit of 64 MiB");
            return;
        }
        NewOperation operation = LineDraft.of(line, options, name).operation();
        if (!CapacityCheck.fitsOnceDrained(operation.operation(), config)) {
            noteSkipped(line, "is larger than max_size allows");
            return;
        }
        operations.add(operation);
        before.add(place);
        weight += GroupCommit.weightOf(operation);
    }

    private void noteSkipped(LineReader.Line line, String why) {
        losses.add(
                new Loss(line.number(), why + ", so it was not stored. It is still in the file, and the rest go on."));
        weight += GroupCommit.FULL_BYTES / 100;
    }

    private void noteZeros(long line) {
        losses.add(new Loss(line, "had NULs, such as a power cut leaves in place of data. They were dropped."));
    }

    private Taken taken(List<EnqueueResult> results) {
        int last = results.size() - 1;
        if (last < 0 || !(results.get(last) instanceof EnqueueResult.Refused refused)) {
            return all();
        }
        Failure.Type type = refused.failure().type();
        if (type != Failure.Type.FULL && type != Failure.Type.PAUSED) {
            throw refused.failure();
        }
        LinePlace reached = before.get(last);
        return new Taken(last, reached, true, false, lossesBefore(reached, false));
    }

    /** A file's last line may have no end, and a place behind it then has the line's own number. */
    private List<String> lossesBefore(LinePlace reached, boolean isLast) {
        List<String> sentences = new ArrayList<>();
        for (Loss loss : losses) {
            if (loss.line() < reached.line() || isLast) {
                sentences.add("line " + loss.line() + " " + loss.why());
            }
        }
        return sentences;
    }
}
