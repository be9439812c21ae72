package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Scenario;
import outbox.support.Server;

class WebDavTest extends Scenario {
    private final Set<String> folders = ConcurrentHashMap.newKeySet();

    @BeforeEach
    void configure() throws IOException {
        outbox.configure("[kinds.dav]\nupload = 'webdav'\nbearer = 'token'\nurl = '" + url + "/dav'");
        folders.add("/dav/");
        file("f", "small");
    }

    private Server.Reply dav(Server.Seen request, int withoutFolder) {
        String path = request.target();
        boolean hasParent = folders.contains(path.substring(0, path.lastIndexOf('/', path.length() - 2) + 1));
        if (!request.method().equals("MKCOL")) {
            return Server.status(hasParent ? 201 : withoutFolder);
        }
        if (!hasParent) {
            return Server.status(409);
        }
        return Server.status(folders.add(path) ? 201 : 405);
    }

    private List<String> calls() {
        return server.writes().stream()
                .map(seen -> seen.method() + " " + seen.target())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {409, 404, 500})
    void missingFoldersAreMadeInTheSameAttempt(int withoutFolder) {
        server.answer(request -> dav(request, withoutFolder));
        outbox.enqueue("--kind", "dav", "-T", "f", "/a/b/", "-H", "Content-Type: text/plain");
        outbox.enqueue("--kind", "dav", "-T", "f");

        outbox.call("run").ok();

        assertThat(calls())
                .containsExactly(
                        "PUT /dav/a/b/f",
                        "MKCOL /dav/a/b/",
                        "MKCOL /dav/a/",
                        "MKCOL /dav/a/b/",
                        "PUT /dav/a/b/f",
                        "PUT /dav/f");
        assertThat(server.writes().get(1).headers())
                .containsEntry("authorization", "Bearer token")
                .doesNotContainKeys("idempotency-key", "content-type");
    }

    @Test
    void aLargeBodyIsSentOnlyOnce() throws IOException {
        server.answer(request -> dav(request, 409));
        outbox.enqueue("--kind", "dav", "-T", file("large", "x".repeat(300_000)), "/a/");

        outbox.call("run").ok();

        assertThat(calls()).containsExactly("MKCOL /dav/a/", "PUT /dav/a/large");
    }

    @Test
    void nothingIsMadeAtOrOutsideTheKindsUrl() {
        folders.clear();
        server.answer(request -> dav(request, 409));
        for (String target : List.of("/a/", url + "/davx/a/", url + "/dav/%2e%2e/a/")) {
            outbox.enqueue("--kind", "dav", "-T", "f", target);
        }

        outbox.call("run").expect(1);

        assertThat(calls()).filteredOn(call -> call.startsWith("MKCOL")).containsOnly("MKCOL /dav/a/");
    }

    @ParameterizedTest
    @CsvSource({"409, /f", "404, /f", "500, /f", "500, /a/f"})
    void theErrorSaysThatTheFolderOfTheKindsUrlMayBeMissing(int withoutFolder, String target) {
        folders.clear();
        server.answer(request -> dav(request, withoutFolder));
        long id = outbox.enqueue("--kind", "dav", "-T", "f", target);
        outbox.call("run");
        assertThat(field(id, "last_error")).startsWith(withoutFolder + " (a folder may be missing");
    }

    @Test
    void aServerThatFailsWhileAFolderIsMadeParksNothing() {
        server.answer(request -> Server.status(request.method().equals("MKCOL") ? 503 : 409));
        long id = outbox.enqueue("--kind", "dav", "-T", "f", "/a/");

        outbox.call("run");

        assertThat(outbox.state(id)).isEqualTo("pending");
    }
}
