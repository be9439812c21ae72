package outbox.support;

import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import outbox.body.Body;

/** The least of a tus server, at /files. It keeps whole requests only. */
public final class TusMock {
    public static final String HEADER = "Tus-Resumable: 1.0.0";

    private final Map<String, ByteArrayOutputStream> uploads = new HashMap<>();
    private final Map<String, Long> lengths = new HashMap<>();
    private final Set<String> complete = new HashSet<>();
    private final Consumer<Body> onComplete;

    public TusMock(Consumer<Body> onComplete) {
        this.onComplete = onComplete;
    }

    public synchronized void forget() {
        uploads.clear();
    }

    public synchronized Server.Reply answer(Server.Seen request) {
        if (request.method().equals("POST")) {
            String url = "/files/" + lengths.size();
            lengths.put(url, Long.valueOf(request.header("Upload-Length")));
            uploads.put(url, new ByteArrayOutputStream());
            return Server.reply(201, "", HEADER, "Location: " + url);
        }
        ByteArrayOutputStream upload = uploads.get(request.target());
        if (upload == null) {
            return Server.reply(404, "", HEADER);
        }
        if (request.method().equals("PATCH")) {
            if (Integer.parseInt(request.header("Upload-Offset")) != upload.size()) {
                return Server.reply(409, "", HEADER);
            }
            upload.writeBytes(request.body().bytes());
            if (upload.size() == lengths.get(request.target())) {
                onComplete.accept(Body.of(upload.toByteArray()));
                upload.reset();
                complete.add(request.target());
            }
        }
        return Server.reply(
                204,
                "",
                HEADER,
                "Upload-Offset: "
                        + (complete.contains(request.target()) ? lengths.get(request.target()) : upload.size()));
    }
}
