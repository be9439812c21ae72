package outbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Scenario;
import outbox.support.Server;

/** No word of a command line is swallowed in silence. */
class RepeatedOptionsTest extends Scenario {
    private static List<String> words(String line) {
        return List.of(line.split(" ", -1));
    }

    private void enqueueInThreeKinds() {
        for (String name : List.of("a", "b", "c")) {
            outbox.enqueue(url, "--kind", name, "--group", "g" + name, "-d", name);
        }
    }

    @Test
    void aRunServesAndCountsEveryKindThatItNames() {
        enqueueInThreeKinds();
        outbox.call("pause", "--kind", "a", "--kind", "b").ok();
        assertThat(outbox.call("run", "--kind", "a", "--kind", "b").expect(75).out())
                .contains("0 delivered", "2 waiting");

        outbox.call("resume", "--kind", "a", "--kind", "b").ok();
        outbox.call("run", "--kind", "a", "--kind", "b").ok();

        assertThat(server.bodies()).containsExactlyInAnyOrder("a", "b");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--kind a --kind d | 1 4",
                "--group ga --group gb | 1 2",
                "--status 400 --status 422 | 1 2",
                "--reason rejected --reason expired | 1 2",
                "--state delivered --state pending | 3 4",
                "--state ALL | 1 2 3 4",
                "--kind a --kind b --status 422 | 2"
            })
    void aRepeatedFilterMeansAnyOfItsValues(String filters, String ids) {
        enqueueInThreeKinds();
        server.inTurn(Server.reply(400, ""), Server.reply(422, ""), Server.OK);
        for (String kind : List.of("a", "b", "c")) {
            outbox.call("run", "--kind", kind);
        }
        outbox.enqueue(url, "--kind", "d");

        assertThat(outbox.call("list", "--ids", words(filters)).ok().out().lines())
                .isEqualTo(words(ids));
    }

    @Test
    void aKeyIsShownInEveryKindThatIsNamed() {
        for (String kind : List.of("a", "b", "c")) {
            outbox.enqueue(url, "--kind", kind, "--key", "k");
        }
        assertThat(outbox.call(words("show --key k --kind a --kind b --json")).rows())
                .hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "enqueue http://a.test --kind a --kind b",
                "enqueue http://a.test --key a --key b",
                "run --limit 1 --limit 2",
                "run --timeout 1s --timeout 2s",
                "discard --older-than 9d --older-than 1d"
            })
    void twoValuesWhereOnlyOneCanCountAreRefused(String line) {
        assertThat(outbox.call(words(line)).expect(64).err()).contains("different values");
    }

    @Test
    void ofCurlsOwnOptionsTheLastWins() {
        outbox.call("curl", url, words("-X PUT -X PATCH -d x -6 -4 -0 --http1.1 --kind a --kind a"))
                .ok();
        assertThat(server.requests()).extracting(Server.Seen::method).containsExactly("PATCH");

        outbox.enqueue(url, words("-4 -6 --tlsv1.3 --tlsv1.2 -0 --http1.1"));
        assertThat(outbox.call("export").row().get("options")).hasToString("{\"ip_version\":\"6\"}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--pro", "--no-pro", "--progress", "--keepa", "--netrc-", "--cl=x", "--n"})
    void aPrefixThatNamesNoOneOptionSendsNothing(String prefix) {
        outbox.call("curl", prefix, url + "/a", url + "/b", "-d", "x").expect(2);
        assertThat(server.requests()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"--limit-rate 0", "--limit-rate 0k", "--max-filesize 0", "--no-progress-m", "--no-buf --buf"})
    void zeroIsNoLimitAndAPrefixOfOneOptionIsThatOption(String options) {
        server.answer(request -> Server.reply(200, "whole"));
        assertThat(outbox.call("curl", url, words(options)).ok().out()).isEqualTo("whole");
    }
}
