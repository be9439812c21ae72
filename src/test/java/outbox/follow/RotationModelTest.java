package outbox.follow;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import outbox.log.Topic;

/**
 * Random appends, rotations, looks and restarts. The model is the list of lines that were written. Looks also fall
 * between the steps of a rotation, and every generation begins with the same lines.
 */
class RotationModelTest {
    private static final int STEPS = 40;

    @TempDir
    Path directory;

    private final List<String> written = new ArrayList<>();
    private final List<String> story = new ArrayList<>();

    /** The names of the rotated files, newest first. */
    private final List<String> generations = new ArrayList<>();

    private Random random;
    private Rig rig;
    private String place;
    private boolean dated;
    private int day;
    private String unwritten = "";

    static LongStream seeds() {
        String seeds = System.getenv("FOLLOW_SEEDS");
        return LongStream.range(0, seeds == null ? 12 : Long.parseLong(seeds));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyLineIsStoredOnceAndInOrder(long seed) throws IOException {
        random = new Random(new SplittableRandom(seed).nextLong());
        place = random.nextInt(4) == 0 ? "old/" : "";
        dated = random.nextInt(3) == 0;
        try (Rig opened = new Rig(directory)) {
            rig = opened;
            rig.follow(random.nextBoolean() ? "app.log" : "app.log*", "");
            rig.append("");
            rig.collect();
            begin();
            for (int i = 0; i < STEPS; i++) {
                if (random.nextInt(4) == 0) {
                    rotate();
                } else {
                    write();
                }
                mayLook();
            }
            endLine();
            look();
        }
    }

    private void begin() throws IOException {
        story.add("header");
        written.addAll(List.of("time,value", "booted"));
        rig.append("time,value\r\nbooted\n");
        mayLook();
        story.add("first line");
        written.add("file " + written.size());
        rig.append(written.get(written.size() - 1) + "\n");
    }

    private void write() throws IOException {
        StringBuilder text = new StringBuilder(unwritten);
        int count = random.nextInt(8) == 0 ? 40 : 1 + random.nextInt(3);
        for (int i = 0; i < count; i++) {
            String line = written.size() + "é".repeat(random.nextInt(120));
            written.add(line);
            text.append(line).append(List.of("\n", "\r\n", "\r", "\n\n").get(random.nextInt(4)));
        }
        int cut = text.length() - random.nextInt(3);
        rig.append(text.substring(0, cut));
        unwritten = text.substring(cut);
        story.add("write to " + written.size());
    }

    private void endLine() throws IOException {
        rig.append(unwritten);
        unwritten = "";
    }

    private void rotate() throws IOException {
        endLine();
        if (!generations.isEmpty() && !generations.get(0).endsWith(".gz") && random.nextBoolean()) {
            compressNewest();
        }
        for (int i = generations.size() - 1; i >= 0 && !dated; i--) {
            String next = place + "app.log." + (i + 2) + (generations.get(i).endsWith(".gz") ? ".gz" : "");
            rig.rename(generations.set(i, next), next);
            if (random.nextInt(4) == 0) {
                mayLook();
            }
        }
        day++;
        String name = place + (dated ? "app.log-" + (20260100 + day) : "app.log.1");
        generations.add(0, name);
        if (random.nextBoolean()) {
            story.add("rename to " + name);
            rig.rename("app.log", name);
        } else {
            copyAndTruncate(name);
        }
        mayLook();
        if (random.nextInt(3) == 0) {
            compressNewest();
        }
        begin();
    }

    private void copyAndTruncate(String name) throws IOException {
        story.add("copy to " + name);
        byte[] all = Files.readAllBytes(rig.log);
        int half = random.nextInt(all.length);
        rig.append(rig.file(name), Arrays.copyOf(all, half));
        mayLook();
        rig.append(rig.file(name), Arrays.copyOfRange(all, half, all.length));
        mayLook();
        story.add("truncate");
        rig.truncate();
    }

    private void compressNewest() throws IOException {
        String name = generations.get(0);
        story.add("compress " + name);
        rig.pack(name);
        mayLook();
        Files.delete(rig.file(name));
        generations.set(0, name + ".gz");
    }

    private void mayLook() {
        int choice = random.nextInt(8);
        if (choice == 0) {
            story.add("restart");
            rig.restart();
        }
        if (choice < 3) {
            look();
        }
    }

    private void look() {
        story.add("look");
        String lately =
                story.subList(Math.max(0, story.size() - 25), story.size()).toString();
        assertThat(rig.collect().faults()).as(lately).isEmpty();
        assertThat(rig.logged(Topic.GAP)).as(lately).isEmpty();
        List<String> stored = rig.stored();
        assertThat(stored.size()).as(lately).isBetween(written.size() - (unwritten.isEmpty() ? 0 : 1), written.size());
        assertThat(stored).as(lately).isEqualTo(written.subList(0, stored.size()));
        rig.clock.advance(Duration.ofSeconds(1));
    }
}
