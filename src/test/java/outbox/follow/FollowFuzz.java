package outbox.follow;

import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.compress.zstd.ZstdCompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.lab.fuzz.FuzzTarget;

/** Fuzz targets for the patterns and names of followed files, and for compressed ones. */
public final class FollowFuzz {
    /** More than {@link Unpacked} keeps, and little enough to read many times a second. */
    private static final int MOST_BYTES = 2 << 20;

    private FollowFuzz() {}

    public static List<FuzzTarget> targets() {
        Body lines = Body.of("one line\n".repeat(500));
        return List.of(
                FuzzTarget.ofText("globs", FollowFuzz::match, "app-[0-9]?{a,b}*.log\napp-12a.log"),
                FuzzTarget.ofText(
                        "names",
                        FollowFuzz::readNames,
                        "app.log.2.gz\napp.1.log",
                        "2026-03-01.csv\n2026-03-02.csv",
                        "a.log-01-03-2026.zst\na.log.old"),
                new FuzzTarget(
                        "compressed",
                        scratch -> input -> unpack(scratch, input),
                        List.of(Gzip.of(lines), zstd(lines))));
    }

    public static Body zstd(Body plain) {
        ZstdCompressor compressor = new ZstdCompressor();
        byte[] bytes = plain.bytes();
        byte[] packed = new byte[compressor.maxCompressedLength(bytes.length)];
        return Body.of(Arrays.copyOf(packed, compressor.compress(bytes, 0, bytes.length, packed, 0, packed.length)));
    }

    /** A pattern that passes the config's check matches itself, and no wildcard matches a dot at the start. */
    private static void match(String text) {
        List<String> names = twoNames(text);
        Path pattern = Path.of(names.get(0));
        try {
            Glob.check(pattern);
        } catch (PatternSyntaxException refusedByTheConfig) {
            return;
        }
        Glob glob = new Glob(pattern);
        assertThat(glob.matches(pattern)).isTrue();
        if (glob.matches(Path.of(names.get(1))) && names.get(1).startsWith(".")) {
            assertThat(names.get(0)).startsWith(".");
        }
    }

    /** A rotated name is its base and its label, any two have an order, and an older file is no successor. */
    private static void readNames(String text) {
        List<String> names = twoNames(text);
        List<Rotation> rotations = new ArrayList<>();
        for (String name : names) {
            Rotation rotation = Rotation.of(name);
            if (rotation != null) {
                assertThat(rotation.base() + rotation.label()).hasSameSizeAs(Compression.strip(name));
                rotations.add(rotation);
            }
        }
        if (rotations.size() == 2) {
            int order = Integer.signum(Rotation.OLDEST_FIRST.compare(rotations.get(0), rotations.get(1)));
            assertThat(Integer.signum(Rotation.OLDEST_FIRST.compare(rotations.get(1), rotations.get(0))))
                    .isEqualTo(-order);
        }
        Sighting older = new Sighting(Path.of(names.get(0)), Path.of(names.get(0)), 1, 1, 1);
        Sighting newer = new Sighting(Path.of(names.get(1)), Path.of(names.get(1)), 2, 1, 2);
        assertThat(DatedNames.hasSuccessor(newer, List.of(older, newer))).isFalse();
        if (DatedNames.hasSuccessor(older, List.of(older, newer))) {
            assertThat(names).allMatch(name -> name.contains("19") || name.contains("20"));
        }
    }

    /** The first two lines, in characters that a file's name may have under any locale. */
    private static List<String> twoNames(String text) {
        return Stream.of((text + "\n").split("\n", -1))
                .limit(2)
                .map(line -> line.replaceAll("[^ -~]|/", "_"))
                .toList();
    }

    /** Only an {@link IOException} may be thrown. What is read at a place is what reading it through gives there. */
    private static void unpack(Path scratch, byte[] input) throws IOException {
        for (String name : List.of("app.log.1.gz", "app.log.1.zst")) {
            Path file = Files.write(scratch.resolve(name), input);
            byte[] plain;
            try (InputStream in = Compression.undo(new ByteArrayInputStream(input), file)) {
                plain = in.readNBytes(MOST_BYTES);
            } catch (IOException broken) {
                continue;
            }
            if (plain.length > 0 && plain.length < MOST_BYTES) {
                readAtPlaces(file, plain);
            }
        }
    }

    private static void readAtPlaces(Path file, byte[] plain) throws IOException {
        try (FileChannel channel = FileChannel.open(file);
                Unpacked unpacked = new Unpacked(channel, file)) {
            for (int at : new int[] {plain.length / 2, plain.length - 1, 0, plain.length / 3}) {
                ByteBuffer into = ByteBuffer.allocate(100);
                int count = unpacked.read(into, at);
                assertThat(Arrays.copyOf(into.array(), count))
                        .isNotEmpty()
                        .isEqualTo(Arrays.copyOfRange(plain, at, at + count));
            }
            assertThat(unpacked.length()).isEqualTo(plain.length);
        }
    }
}
