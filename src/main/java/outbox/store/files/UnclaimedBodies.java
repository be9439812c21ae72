package outbox.store.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import outbox.body.Body;
import outbox.util.Numbers;

/**
 * Tells a person of the bodies that the database does not know, as during or after a restore. Only a person removes
 * them. A file lists them, which also keeps each run from saying so again.
 */
public final class UnclaimedBodies {
    public static final String LIST = "outbox.unclaimed";

    private final Folder folder;
    private final Consumer<String> warnings;

    public UnclaimedBodies(Folder folder, Consumer<String> warnings) {
        this.folder = folder;
        this.warnings = warnings;
    }

    /** For a store without a database: what to say, if it has bodies. */
    public static Optional<String> withoutDatabase(Folder folder) {
        int count = BodyFiles.names(folder).size();
        if (count == 0) {
            return Optional.empty();
        }
        return Optional.of(folder.resolve(Folder.DATABASE) + " is missing, but " + BodyFiles.DIRECTORY + " holds "
                + Numbers.count(count, "file") + ". Nothing there is deleted.");
    }

    /** Those on the list that are still there. */
    public static List<String> present(Folder folder) {
        Set<String> listed = listed(folder);
        return listed.isEmpty()
                ? List.of()
                : BodyFiles.names(folder).stream().filter(listed::contains).toList();
    }

    /** Just before an empty database is put in place. */
    public void noteNewDatabase() {
        withoutDatabase(folder).ifPresent(missing -> {
            warnings.accept(missing + " A new database takes what comes now. To finish a restore, stop"
                    + " whatever uses the store, and save that with `outbox export`. Then remove " + Folder.WAL
                    + " and "
                    + Folder.DATABASE + "-shm, or they would overwrite what you restore. Put the old " + Folder.DATABASE
                    + " back, with its own WAL if it has one, and `outbox import` what you saved.");
            write(BodyFiles.names(folder));
        });
    }

    /** {@code names} are all that are unclaimed now. */
    public void note(List<String> names) {
        Set<String> listed = listed(folder);
        if (listed.equals(Set.copyOf(names))) {
            return;
        }
        if (!listed.containsAll(names)) {
            warnings.accept("the database knows nothing of " + Numbers.count(names.size(), "file") + " in "
                    + BodyFiles.DIRECTORY + ", as if an older " + Folder.DATABASE
                    + " had been put back. Nothing there is deleted. "
                    + folder.resolve(LIST) + " lists what you may remove once you have no use for it.");
        }
        write(names);
    }

    /**
     * A list that was written for another database may name bodies that this one has yet to send. It is removed, and
     * the next sweep writes a true one. {@code named} is asked only if there is a list.
     */
    public void dropListIfStale(Supplier<Set<Long>> named) {
        Set<String> listed = listed(folder);
        if (listed.isEmpty()) {
            return;
        }
        if (named.get().stream().anyMatch(number -> listed.contains(BodyFiles.DIRECTORY + number))) {
            write(List.of());
        }
    }

    private static Set<String> listed(Folder folder) {
        try {
            return Set.copyOf(Files.readAllLines(folder.resolve(LIST), ISO_8859_1));
        } catch (IOException none) {
            return Set.of();
        }
    }

    private void write(List<String> names) {
        try {
            if (names.isEmpty()) {
                folder.delete(LIST);
            } else {
                folder.replace(LIST, Body.of(names.stream().collect(Collectors.joining("\n", "", "\n"))));
            }
        } catch (IOException full) {
            // The next sweep says it again, and tries again.
        }
    }
}
