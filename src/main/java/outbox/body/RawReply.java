package outbox.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A reply as it came, for the {@code send} or {@code curl} that waits for it. Like curl's output, it is neither decoded
 * nor scrubbed, so it passes only through a {@link ReplySink}, and never into the store's rows or a log.
 *
 * @param facts about the transfer, as name=value under curl's names, separated by spaces
 * @param heads the status lines and headers of any redirects and of the reply, a character for each byte; empty if they
 *     are not known
 * @param cut there was more than this
 */
public record RawReply(String facts, String heads, Body body, boolean cut) {
    public static final RawReply NONE = of(Body.EMPTY, false);

    public static RawReply of(Body body, boolean cut) {
        return new RawReply("", "", body, cut);
    }

    public static RawReply ofHead(String head) {
        return new RawReply("", head, Body.EMPTY, false);
    }

    public String fact(String name, String otherwise) {
        return Stream.of(facts.split(" ", -1))
                .filter(fact -> fact.startsWith(name + "="))
                .map(fact -> fact.substring(name.length() + 1))
                .findFirst()
                .orElse(otherwise);
    }

    /** The lines of each head, in order. */
    public List<List<String>> headLines() {
        return Stream.of(heads.split("\r\n\r\n", -1))
                .filter(head -> !head.isEmpty())
                .map(head -> List.of(head.split("\r\n", -1)))
                .toList();
    }

    /** Those of the last head, by lower-cased name. */
    public Map<String, List<String>> headers() {
        Map<String, List<String>> headers = new LinkedHashMap<>();
        List<List<String>> all = headLines();
        for (String line : all.isEmpty() ? List.<String>of() : all.get(all.size() - 1)) {
            String[] parts = Text.of(line.getBytes(ISO_8859_1)).split(":", 2);
            if (parts.length == 2 && !parts[0].contains(" ")) {
                headers.computeIfAbsent(parts[0].toLowerCase(Locale.ROOT), any -> new ArrayList<>())
                        .add(parts[1].strip());
            }
        }
        return headers;
    }

    public String header(String name) {
        return headers()
                .getOrDefault(name.toLowerCase(Locale.ROOT), List.of(""))
                .get(0);
    }
}
