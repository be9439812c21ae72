package outbox.intake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class DiscardedKeysTest extends Scenario {
    private static final List<String> RECORDS = List.of("{\"id\":1}", "{\"id\":2}");

    private Result feed(Object... more) {
        return outbox.feed(
                String.join("\n", RECORDS),
                "enqueue",
                url + "/v1",
                "--lines",
                "--json",
                "@-",
                "--key-field",
                "id",
                List.of(more));
    }

    @Test
    void theSameContentIsRefusedUnlessForcedAndOtherContentIsStored() {
        outbox.call("discard", outbox.enqueue(url, "--key", "k", "-d", "x")).ok();

        assertThat(outbox.call("send", url, "--key", "k", "-d", "x").expect(65).err())
                .contains("discarded", "--force");
        assertThat(outbox.call("show", "--key", "k", "--json")
                        .expect(66)
                        .row()
                        .get("state")
                        .asText())
                .isEqualTo("discarded");
        outbox.call("discard", outbox.enqueue(url, "--key", "k", "-d", "x", "--force"))
                .ok();
        outbox.call("send", url, "--key", "k", "-d", "y").ok();

        assertThat(server.bodies()).containsExactly("y");
    }

    @Test
    void aKeyIsFollowedThroughANewKey() {
        server.answer(request -> Server.status(400));
        outbox.call("send", url, "--key", "k", "-d", "x").expect(1);
        outbox.call("retry", 1, "--new-key").ok();
        outbox.call("discard", 1).ok();

        assertThat(outbox.call("enqueue", url, "--key", "k", "-d", "x")
                        .expect(65)
                        .err())
                .contains("discarded");
    }

    @Test
    void linesThatWereDiscardedAreSkippedAndCounted() {
        feed().ok();
        outbox.call("discard", 1).ok();

        Result again = feed().ok();

        assertThat(again.ids()).containsExactly(2L);
        assertThat(again.err()).contains("skipped 1 operation");
    }

    @Test
    void anEditedExportIsNeverTakenForWhatIsKnown() {
        feed().ok();
        String export = outbox.call("export").out();
        String edited = export.replace("/v1", "/v2");
        assertThat(outbox.feed(edited, "import", "-").expect(65).err()).contains("other content");
        outbox.call("discard", 1, 2).ok();

        assertThat(outbox.feed(export, "import", "-").expect(65).err()).contains("skipped 2 operations");
        assertThat(outbox.feed(edited, "import", "-").ok().out()).startsWith("2 operations imported");
        assertThat(outbox.feed(edited, "import", "-").ok().out()).contains("2 already known");
    }
}
