package outbox.admin;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import outbox.body.Body;
import outbox.body.Json;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueResult;
import outbox.intake.GroupCommit;
import outbox.intake.Intake;
import outbox.intake.NewOperation;
import outbox.model.Batch;
import outbox.store.files.BodyCollector;
import outbox.store.files.ScratchFile;
import outbox.util.Failure;

/** Reads what {@link Exporter} wrote. */
public final class Importer {
    public record Report(long added, long known, long discarded, long dropped) {}

    /** A batch that never ends is committed all the same after this many commits' worth. */
    private static final int LONGEST_BATCH = 256;

    private final StoreConfig config;
    private final boolean force;
    private final GroupCommit commits;
    private final ObjectMapper mapper;

    /** The members so far of each batch. A runner must not meet half of one, so no commit falls inside it. */
    private final Map<String, Integer> openBatches = new HashMap<>();

    private Report report = new Report(0, 0, 0, 0);

    public Importer(Intake intake, StoreConfig config, boolean force) {
        this.config = config;
        this.force = force;
        commits = new GroupCommit(intake, true);
        mapper = new ObjectMapper(Json.FACTORY
                        .rebuild()
                        .enable(JsonFactory.Feature.CHARSET_DETECTION)
                        .build())
                .disable(DeserializationFeature.WRAP_EXCEPTIONS, DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .registerModule(new SimpleModule().addDeserializer(Body.class, new JsonDeserializer<>() {
                    @Override
                    public Body deserialize(JsonParser parser, DeserializationContext unused) throws IOException {
                        BodyCollector collector = BodyCollector.forBody(intake.folder(), config.maxSize());
                        parser.readBinaryValue(collector);
                        return collector.body();
                    }
                }));
    }

    /** So far, also after a failure. */
    public Report report() {
        return report;
    }

    /** Stops at the first bad line, so that none overtakes it. The lines before it are stored. */
    public void read(InputStream in) throws IOException {
        try (JsonParser parser = mapper.createParser(in)) {
            while (gather(parser)) {
                if (commits.isFull(openBatches.isEmpty() ? 1 : LONGEST_BATCH)) {
                    commits.commit(config);
                }
            }
        } catch (CharConversionException e) {
            throw notText();
        }
        commits.commit(config);
    }

    private boolean gather(JsonParser parser) throws IOException {
        long line = 0;
        Failure failure;
        try {
            if (parser.nextToken() == null) {
                return false;
            }
            line = parser.currentTokenLocation().getLineNr();
            if (!parser.isExpectedStartObjectToken()) {
                throw Failure.data("not an operation from `outbox export`");
            }
            add(mapper.readValue(parser, ExportLine.class).toOperation(config, force), line);
            return true;
        } catch (MismatchedInputException e) {
            JsonStreamContext field = parser.getParsingContext();
            while (field.getNestingDepth() > 1) {
                field = field.getParent();
            }
            failure = Failure.data(field.getCurrentName() + " is not of the type that `outbox export` writes");
        } catch (JsonProcessingException e) {
            failure = Json.refusal(e);
        } catch (CharConversionException e) {
            failure = notText();
        } catch (IllegalArgumentException e) {
            failure = Failure.data(parser.currentName() + " is not Base64");
        } catch (Failure e) {
            failure = e;
        }
        // Half a batch is left for the run that has the rest.
        commits.withdraw(operation -> operation.batch() != null
                && openBatches.containsKey(operation.batch().key()));
        commits.commit(config);
        throw failure.at("line " + (line > 0 ? line : parser.currentLocation().getLineNr()));
    }

    private void add(NewOperation operation, long line) {
        commits.add(operation, result -> {
            if (result instanceof EnqueueResult.Discarded) {
                report = new Report(report.added, report.known, report.discarded + 1, report.dropped);
            } else {
                EnqueueResult.Stored stored = result.orThrow(refusal -> refusal.at("line " + line));
                int known = stored.repeat() ? 1 : 0;
                report = new Report(
                        report.added + 1 - known,
                        report.known + known,
                        report.discarded,
                        report.dropped + stored.dropped());
            }
            if (operation.operation().content().body() instanceof ScratchFile file) {
                file.close();
            }
        });
        Batch batch = operation.operation().batch();
        if (batch != null && openBatches.merge(batch.key(), 1, Integer::sum) >= batch.size()) {
            openBatches.remove(batch.key());
        }
    }

    private static Failure notText() {
        return Failure.data("not text from `outbox export`: it holds NULs or other stray bytes");
    }
}
