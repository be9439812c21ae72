package outbox.intake;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import outbox.body.Body;
import outbox.body.Json;
import outbox.config.KindConfig;
import outbox.store.tables.StoreMeta;
import outbox.util.Failure;

/**
 * The fields that a JSON object lacks, and where they go: just before its closing brace.
 *
 * @param empty the object has no field yet, so no comma is needed
 */
public record Stamping(long offset, boolean empty, Map<String, KindConfig.Stamp> missing) {
    static Stamping plan(Body body, Map<String, KindConfig.Stamp> fields) {
        try (JsonParser parser = Json.open(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw Failure.data("this kind stamps its bodies, so each must be a JSON object");
            }
            Map<String, KindConfig.Stamp> missing = new LinkedHashMap<>(fields);
            boolean empty = true;
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                missing.remove(parser.currentName());
                empty = false;
                parser.nextToken();
                parser.skipChildren();
            }
            return new Stamping(parser.currentTokenLocation().getByteOffset(), empty, missing);
        } catch (IOException e) {
            throw Json.refusal(e);
        }
    }

    public Body apply(Body body, String key, Instant now, StoreMeta meta, RandomGenerator random) {
        StringBuilder added = new StringBuilder();
        missing.forEach((field, stamp) -> {
            String value = switch (stamp) {
                case KEY -> key;
                case TIME -> now.toString();
                case DEVICE -> meta.device();
                case SESSION -> meta.session(now, random);
            };
            added.append(empty && added.isEmpty() ? "" : ",")
                    .append(Json.quote(field))
                    .append(':')
                    .append(Json.quote(value));
        });
        return Body.join(List.of(body.slice(0, offset), Body.of(added.toString()), body.slice(offset, body.length())));
    }
}
