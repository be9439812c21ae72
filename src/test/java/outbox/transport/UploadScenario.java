package outbox.transport;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import outbox.body.Body;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.support.TusMock;

/** A file to upload, and the least of a tus server and of S3. */
abstract class UploadScenario extends Scenario {
    static final int MIB = 1 << 20;
    static final String AWS =
            "aws_sigv4 = { region = \"r\", service = \"s3\", access_key_id = \"AKID\", secret_access_key = \"hush-hush\" }";

    final List<Body> completed = Collections.synchronizedList(new ArrayList<>());
    final TusMock tus = new TusMock(completed::add);
    byte[] data;

    void enqueue(int length, String... config) throws IOException {
        data = new byte[length];
        new Random(1).nextBytes(data);
        Files.write(directory.resolve("a b.tar"), data);
        kind(config);
        outbox.enqueue("--kind", "api", "-T", "a b.tar");
    }

    List<String> calls() {
        return server.writes().stream().map(Server.Seen::method).toList();
    }

    static Server.Reply error(int status, String code) {
        return Server.reply(status, "<Error><Code>" + code + "</Code><Message>words</Message></Error>");
    }

    static Server.Reply s3(Server.Seen request) {
        return request.target().endsWith("?uploads")
                ? Server.reply(200, "<R><UploadId>u&amp;1</UploadId></R>")
                : Server.reply(
                        200, request.method().equals("POST") ? "<CompleteMultipartUploadResult/>" : "", "ETag: \"00\"");
    }

    /** The lengths of the bodies that were sent by this method. */
    List<Integer> lengths(String method) {
        return server.writes().stream()
                .filter(request -> request.method().equals(method))
                .map(request -> (int) request.body().length())
                .toList();
    }
}
