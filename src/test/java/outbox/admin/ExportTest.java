package outbox.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Checksum;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Failures;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.Role;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.support.Fixture;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class ExportTest extends Scenario {
    /** The new store gives these, or they speak of the old store's destination. The key comes apart, as a given one. */
    private static final Set<String> OF_THE_STORE = Set.of(
            ".id",
            ".key",
            ".payload.checksum.request",
            ".payload.checksum.body",
            ".standing.receipt",
            ".standing.batch.id",
            ".standing.batch.lastId",
            ".standing.delivery.failures.judgedBy");

    /** A field that is added to an operation must be given a value here, and must then come through. */
    @Test
    void everyFieldOfAnOperationComesThrough() throws ReflectiveOperationException {
        Instant time = Instant.parse("2026-03-02T09:30:00Z");
        Body body = Body.of("{}");
        Content content = new Content(
                "PUT",
                "http://a.test:81/x",
                Headers.of(List.of(Header.of("A", "b"), Header.implied("C", "d"))),
                Options.NONE.with(Options.Name.FOLLOW, "3"),
                body);
        DeliveryState delivery = new DeliveryState(
                3,
                new Failures(4, 5),
                new DeliveryState.LastAttempt(time.plusSeconds(2), 422, "error", "1000\tretry\tHTTP 500"),
                new DeliveryState.Risk(time.plusSeconds(3), true),
                Reason.REJECTED,
                true);
        Operation full = new Operation(
                7,
                "key",
                new Lane("kind", "group"),
                new Operation.Payload(content, "http://a.test:81", new Checksum(1, 2), true),
                new Operation.Terms(Role.NOTICE, time, new Expiry(Duration.ofHours(1), true, time.plusSeconds(1))),
                Operation.Standing.of(new Batch(7, 8, "batch", 2, BatchFormat.parse("object:gzip:events")), delivery));

        Operation imported = ExportLine.of(full, null, Map.of(), body, Body.EMPTY, false)
                .toOperation(StoreConfig.DEFAULT, false)
                .operation();

        assertThat(fields(full, "").values()).doesNotContain("null", "false", "0", "");
        assertThat(fields(imported, "")).isEqualTo(fields(full, ""));
    }

    private static Map<String, String> fields(Object value, String path) throws ReflectiveOperationException {
        if (OF_THE_STORE.contains(path)) {
            return Map.of();
        }
        if (!(value instanceof Record)) {
            return Map.of(path, String.valueOf(value instanceof Body body ? body.checksum() : value));
        }
        Map<String, String> fields = new TreeMap<>();
        for (RecordComponent part : value.getClass().getRecordComponents()) {
            fields.putAll(fields(part.getAccessor().invoke(value), path + "." + part.getName()));
        }
        return fields;
    }

    @Test
    void aParkedOperationIsShownInTheNewStoreAsInTheOld() {
        server.answer(request -> Server.reply(422, "no such till"));
        outbox.enqueue(url, "--json", "{}", "--ttl", "1d");
        outbox.call("run").expect(1);

        importInto("laptop", outbox.call("export").out()).ok();

        assertThat(outbox.call("show", 1, "--json", "--store", "laptop").row()).isEqualTo(outbox.show(1));
        assertThat(outbox.call("show", 1, "--reply", "--store", "laptop").out()).isEqualTo("no such till");
    }

    /** Its type is not JSON's, so only the flag says how the body is filled in. */
    private String exportAChain() {
        server.answer(request -> Server.reply(200, "{\"id\":41}"));
        outbox.enqueue(url, "-d", "form");
        outbox.enqueue(
                url + "/forms/{{id}}/pages",
                "--kind",
                "pages",
                "--json",
                "{\"form\":\"{{id}}\",\"page\":1}",
                "-H",
                "Content-Type: text/plain",
                "--bind",
                "id=1:/id");
        return outbox.call("export").out();
    }

    private Result importInto(String store, String export) {
        return outbox.feed(export, "import", "-", "--store", store);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBoundJsonBodyIsFilledInAfterAnImport(boolean fromAnOlderRelease) {
        String export = exportAChain();
        importInto("laptop", fromAnOlderRelease ? Fixture.withoutNewFields(export) : export)
                .ok();

        outbox.call("run", "--store", "laptop").ok();

        assertThat(server.bodies()).containsExactly("form", "{\"form\":41,\"page\":1}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"store", "laptop"})
    void aFollowerIsKnownAgainWhetherItWaitsIsFilledInOrIsDelivered(String store) {
        String export = exportAChain();
        importInto(store, export).ok();
        assertThat(importInto(store, export).ok().out()).contains("2 already known");

        outbox.call("run", "--limit", 1, "--store", store).expect(75);
        assertThat(importInto(store, export).ok().out()).contains("2 already known");

        outbox.call("run", "--store", store).ok();
        assertThat(importInto(store, export).ok().out()).contains("2 already known");
    }

    @ParameterizedTest
    @CsvSource({":1}, :2}", "/pages, /notes", "POST, PUT"})
    void aFollowerWithOtherContentUnderAKnownKeyIsRefused(String before, String after) {
        String edited = exportAChain().lines().toList().get(1).replace(before, after);
        assertThat(importInto("store", edited).expect(65).err()).contains("other content");

        outbox.call("run", "--limit", 1).expect(75);

        assertThat(importInto("store", edited).expect(65).err()).contains("other content");
    }

    @Test
    void aFollowerThatIsBoundToAnotherValueIsRefused() {
        importInto("store", exportAChain().replace(":/id", ":/serial")).expect(65);
    }

    @Test
    void aFollowerWhoseBodyIsNoLongerJsonIsRefused() {
        assertThat(importInto("laptop", exportAChain().replace(":1}", ":1"))
                        .expect(65)
                        .err())
                .contains("line 2", "JSON");
    }
}
