package outbox.cli.command;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import outbox.admin.Queries;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.request.Url;
import outbox.store.files.Folder;
import outbox.util.Failure;
import outbox.util.Suggestions;

/**
 * Says when a {@code --kind} looks mistyped. Any name is a kind, so this is never an error. A script hears only of a
 * name that is close to a known one: its kind may just have had no operation yet.
 */
final class KindNames {
    /** A name that lacks more of another is no slip of the hand. */
    private static final int MOST_MISSING_LETTERS = 2;

    private KindNames() {}

    /** For a command that selects by kind. */
    static void noteUnknown(Session session, Set<String> given) {
        if (given.isEmpty()) {
            return;
        }
        Set<String> known = new TreeSet<>();
        try {
            known.addAll(session.configs.get().kinds().keySet());
            if (!known.containsAll(given)) {
                known.addAll(Queries.kinds(session.store));
            }
        } catch (Failure unusable) {
            // The command reports that itself, or does without the store.
            return;
        }
        for (String kind : given) {
            if (kind.isEmpty() || known.contains(kind)) {
                continue;
            }
            String unknown = "neither the store nor " + Folder.CONFIG + " knows the kind " + kind;
            if (session.host.err().isTerminal()) {
                session.warn(unknown + Suggestions.hint(kind, known));
            } else {
                meant(kind, known).ifPresent(meant -> session.warn(unknown + "; did you mean " + meant + "?"));
            }
        }
    }

    /** For a command that stores an operation with a whole URL, which a mistyped kind does not stop. */
    static void noteUnconfigured(String kind, String url, StoreConfig config, Consumer<String> warnings) {
        if (kind.isEmpty() || config.kinds().isEmpty() || config.kinds().containsKey(kind)) {
            return;
        }
        if (Url.originOf(url).endsWith("//" + kind)) {
            // It is the URL's host, and nobody typed it.
            return;
        }
        meant(kind, new TreeSet<>(config.kinds().keySet()))
                .ifPresent(meant -> warnings.accept(Folder.CONFIG + " has no kind " + kind
                        + ", so it gets the default settings; did you mean " + meant + "?"));
    }

    /** Names that differ only in a number, as cam1 and cam2 do, are siblings. */
    private static Optional<String> meant(String kind, Set<String> known) {
        List<String> candidates = known.stream()
                .filter(name -> name.length() <= kind.length() + MOST_MISSING_LETTERS)
                .filter(name -> !withoutNumbers(name).equals(withoutNumbers(kind)))
                .toList();
        return candidates.stream()
                .filter(kind::equalsIgnoreCase)
                .findFirst()
                .or(() -> Suggestions.nearest(kind, candidates));
    }

    private static String withoutNumbers(String name) {
        return name.replaceAll("[0-9]+", "#");
    }
}
