package outbox.lab;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** A logger's file, with numbered generations. It takes turns at logrotate's create, compress and copytruncate. */
final class RotatingLog {
    static final int GENERATIONS = 20;
    static final int LINES_TO_A_FILE = 1000;

    private final Path live;
    private int lines;
    private int rotations;

    RotatingLog(Path live) {
        this.live = live;
    }

    void append(String line) throws IOException {
        Files.writeString(live, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        if (++lines % LINES_TO_A_FILE == 0) {
            shiftGenerations();
            rotate();
        }
    }

    int rotations() {
        return rotations;
    }

    private void shiftGenerations() throws IOException {
        for (String ending : List.of("", ".gz")) {
            Files.deleteIfExists(generation(GENERATIONS, ending));
        }
        for (int number = GENERATIONS - 1; number >= 1; number--) {
            for (String ending : List.of("", ".gz")) {
                if (Files.exists(generation(number, ending))) {
                    Files.move(generation(number, ending), generation(number + 1, ending));
                }
            }
        }
    }

    private void rotate() throws IOException {
        Path newest = generation(1, "");
        switch (rotations++ % 3) {
            case 0 -> renameAndCreate(newest);
            case 1 -> {
                renameAndCreate(newest);
                compress(newest, generation(1, ".gz"));
            }
            default -> {
                Files.copy(live, newest);
                Files.write(live, new byte[0]);
            }
        }
    }

    private void renameAndCreate(Path rotated) throws IOException {
        Files.move(live, rotated);
        Files.createFile(live);
    }

    private static void compress(Path plain, Path packed) throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            Files.copy(plain, out);
        }
        Files.setLastModifiedTime(packed, Files.getLastModifiedTime(plain));
        Files.delete(plain);
    }

    private Path generation(int number, String ending) {
        return Path.of(live + "." + number + ending);
    }
}
