package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import outbox.outside.CertificateTable.Row;
import outbox.outside.CertificateTable.Verdict;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scenario;

/** The installed curl and outbox judge the same certificates, from the same server. */
@Tag("outside")
class CertificatesIT extends Scenario {
    /** curl's exit codes for a handshake that failed, a certificate that it refuses, and a CA file that it refuses. */
    private static final List<Integer> REFUSALS = List.of(35, 60, 77);

    static List<Row> rows() {
        return new CertificateTable().rows();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("rows")
    void outboxAcceptsNoCertificateThatCurlRefuses(Row row) throws Exception {
        server = closing(row.chain().serve());
        Path trusted = row.chain().writeTrusted(directory.resolve("trusted.pem"));
        List<Object> call = List.of(
                "-sS",
                "--noproxy",
                "*",
                "--cacert",
                trusted,
                "--connect-to",
                "::127.0.0.1:" + server.port(),
                "https://" + row.host() + "/");

        Result curl = Programs.run("curl", "-q", call, "-d", "curl");
        outbox.call("curl", call, "-d", "outbox");

        boolean curlAccepts = server.bodies().contains("curl");
        boolean outboxAccepts = server.bodies().contains("outbox");
        String error = field(1, "last_error");
        String story = row + "; curl: " + curl.err().lines().findFirst().orElse("") + "; outbox: " + error;
        assertThat(Verdict.of(curlAccepts, outboxAccepts)).as(story).isEqualTo(row.verdict());
        // A refusal must be about the certificate, or the row proves nothing.
        if (!curlAccepts) {
            assertThat(curl.code()).as(story).isIn(REFUSALS);
        }
        if (!outboxAccepts) {
            assertThat(error).as(story).startsWith("TLS: ").doesNotContain("Received fatal alert");
        }
    }
}
