package outbox.cli.curl;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The logins in a .netrc. */
final class Netrc {
    private static final Pattern WORD = Pattern.compile("#.*|\"((?:[^\"\\\\]|\\\\.)*+)\"|(\\S+)");

    private Netrc() {}

    /** The first user:password for {@code host}, and for {@code user} unless that is empty. */
    static Optional<String> find(String text, String host, String user) {
        Iterator<String> words = WORD.matcher(text.replaceAll("(?s)\\bmacdef\\b.*?(\\r?\\n\\r?\\n|\\z)", ""))
                .results()
                .filter(word -> !word.group().startsWith("#"))
                .map(word -> word.group(1) != null ? word.group(1).replaceAll("\\\\(.)", "$1") : word.group(2))
                .iterator();
        List<Map<String, String>> entries = new ArrayList<>();
        while (words.hasNext()) {
            String word = words.next();
            if (word.equals("machine") || word.equals("default")) {
                entries.add(new HashMap<>());
            }
            if (!word.equals("default") && !entries.isEmpty() && words.hasNext()) {
                entries.get(entries.size() - 1).put(word, words.next());
            }
        }
        return entries.stream()
                .filter(entry -> entry.getOrDefault("machine", host).equalsIgnoreCase(host)
                        && (user.isEmpty() || entry.getOrDefault("login", user).equals(user)))
                .findFirst()
                .map(entry -> entry.getOrDefault("login", user) + ":" + entry.getOrDefault("password", ""));
    }
}
