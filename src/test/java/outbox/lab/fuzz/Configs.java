package outbox.lab.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import outbox.body.Body;
import outbox.config.toml.ConfigFile;
import outbox.config.toml.Settings;
import outbox.features.AllKeys;
import outbox.util.Failure;

/** The target for outbox.toml. It is only read, so nothing that it names is run or called. */
final class Configs {
    /** Between them they have every key. */
    private static final List<Body> EXAMPLES = FuzzTarget.texts("""
            max_size = "200MiB"
            budget = "450MB/month"
            device = { file = "id" }
            report = { kind = "office", every = "15m" }
            [defaults]
            timeout = "20s"
            lease = "1m"
            backoff = "1s"
            max_backoff = "5m"
            headers = { X-Site = "7", X-Token = { env = "TOKEN" } }
            [kinds.office]
            url = ["https://a.test/v1", "https://b.test/v1"]
            bearer = { command = ["token", "-q"] }
            tls = { ca = "ca.pem", cert = "device.pem", key = "device.key" }
            on_reply = ["./save"]
            when = ["on-wifi"]
            [kinds."c.test"]
            basic = { user = "me", password = { file = "pw" } }
            notify = { parked = "office", stalled = "office", delivered = "office" }
            """, """
            [kinds.orders]
            url = "https://a.test"
            oauth2 = { token_url = "https://a.test/t", client_id = "i", client_secret = "s", scope = "w", auth = "post", params = { audience = "a" } }
            sign = "whsec_c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0"
            max_attempts = 5
            count_offline = true
            ttl = "7d"
            order = "strict"
            priority = -1
            rate = "1/10s"
            gzip = true
            statuses = { done = [303], retry = [404], rejected = [500], unavailable = [403] }
            expect = { "/ok" = true, "/errors" = { absent = true } }
            retry_if = { "/status" = "RUNNING" }
            key_header = "X-Key"
            key_quoted = true
            key_lifetime = "24h"
            portal_check = false
            keep_delivered = "1d"
            queued = { status = 200, body = "OK" }
            gateway = { listen = "127.0.0.1:8080", keep_gets = true }
            """, """
            [kinds.events]
            url = "https://a.test"
            batch = { format = "object", field = "events", size = 25, threshold = 20, interval = "10s", max_bytes = "1MiB", split = true }
            stamp = { eventId = "key", at = "time", by = "device", in = "session" }
            max_pending = 1000
            max_size = "10MiB"
            overflow = "drop-oldest"
            follow = { path = "/nowhere/*/[a-z]{a,b}?.log", header = true }
            [kinds.mqtt]
            exec = ["publish", "-s"]
            """, """
            [kinds.files]
            url = "https://a.test/bucket"
            aws_sigv4 = { region = "eu-west-1", service = "s3", access_key_id = "k", secret_access_key = "s", session_token = "t" }
            upload = "s3"
            piece = "16MiB"
            budget = "500MiB/month"
            limit_rate = "50KiB/s"
            spool = { path = "/nowhere/camera", settle = "1m", as = "{{time}}-{{name}}" }
            """);

    private Configs() {}

    static List<FuzzTarget> targets() {
        return List.of(new FuzzTarget("config", Configs::reader, EXAMPLES));
    }

    /** A config is refused with a reason. Or it is taken, and then it can be shown. */
    private static FuzzTarget.Check reader(Path scratch) throws IOException {
        ConfigFile file = new ConfigFile(scratch.resolve("outbox.toml"));
        // An example that a change of the keys has made wrong would get no further than its mistake.
        for (Body example : EXAMPLES) {
            Files.write(file.path(), example.bytes());
            file.read(AllKeys.OF_FEATURES);
        }
        return input -> {
            Files.write(file.path(), input);
            ConfigFile.Contents contents;
            try {
                contents = file.read(AllKeys.OF_FEATURES);
            } catch (Failure refusal) {
                assertThat(refusal.sentence()).contains(file.path().toString());
                return;
            }
            Settings settings = ConfigFile.settings(contents, AllKeys.OF_FEATURES);
            assertThat(settings.toml()).doesNotContainNull();
            assertThat(settings.json()).isNotNull();
        };
    }
}
