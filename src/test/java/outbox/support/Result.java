package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import outbox.body.Body;

/** How a command ended. */
public record Result(int code, Body stdout, String err) {
    public String out() {
        return new String(stdout.bytes(), UTF_8);
    }

    public String all() {
        return out() + err;
    }

    public Result expect(int expected) {
        if (code != expected || err.contains("\tat ")) {
            throw new AssertionError("expected exit " + expected + ", and got " + code + "\n" + all());
        }
        return this;
    }

    public Result ok() {
        return expect(0);
    }

    public long id() {
        return Long.parseLong(ok().out().strip());
    }

    public List<Long> ids() {
        return out().lines().map(Long::parseLong).toList();
    }

    public List<JsonNode> rows() {
        List<JsonNode> rows = new ArrayList<>();
        try {
            for (String line : out().lines().toList()) {
                rows.add(Mapper.INSTANCE.readTree(line));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    public JsonNode row() {
        return rows().get(0);
    }

    private static final class Mapper {
        static final ObjectMapper INSTANCE = new ObjectMapper();
    }
}
