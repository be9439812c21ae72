package outbox.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.lab.Flips;
import outbox.store.files.Folder;
import outbox.store.tables.Schema;
import outbox.support.Driver;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Stores;

class DamageTest extends Scenario {
    private void flip(String file, long offset, int bits) throws IOException {
        try (RandomAccessFile bytes =
                new RandomAccessFile(outbox.store.resolve(file).toFile(), "rw")) {
            bytes.seek(offset);
            int old = bytes.read();
            bytes.seek(offset);
            bytes.write(old ^ bits);
        }
    }

    /** Leaves the store as a killed process would, with a commit in the WAL for each. Returns the WAL's size. */
    private long enqueueAndDie(int count) throws IOException {
        Map<Path, byte[]> left = new HashMap<>();
        try (Store open = Stores.open(outbox.store, outbox.clock)) {
            open.create();
            Driver.numbers(count).forEach(number -> outbox.enqueue(url, "-d", number));
            for (String name : List.of(Folder.DATABASE, Folder.WAL)) {
                left.put(outbox.store.resolve(name), Files.readAllBytes(outbox.store.resolve(name)));
            }
        }
        for (Map.Entry<Path, byte[]> file : left.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }
        return Files.size(outbox.store.resolve(Folder.WAL));
    }

    @Test
    @Tag("slow")
    void noSingleStrikeAltersLosesInSilenceReusesOrStrands() throws IOException {
        try (Flips flips = new Flips(directory)) {
            assertThat(flips.strike(1, 150)).isEmpty();
        }
    }

    /** In the WAL's header; a frame's page number, commit mark, salt, checksum and page; and the last commit. */
    @ParameterizedTest
    @ValueSource(ints = {3, 17, 25, 35, 39, 41, 50, 2000, -2000})
    void whatLiesBeyondAFlippedBitInTheWalIsSaved(int offset) throws IOException {
        long size = enqueueAndDie(10);
        flip(Folder.WAL, Math.floorMod(offset, size), 1);

        assertThat(outbox.call("run").ok().err()).contains("damaged", "none was lost");
        assertThat(server.bodies()).isEqualTo(Driver.numbers(10));
    }

    @Test
    void aTornLastCommitIsNoDamage() throws IOException {
        long size = enqueueAndDie(10);
        for (int sector = 0; sector < 512; sector++) {
            flip(Folder.WAL, size - 6000 + sector, sector);
        }

        assertThat(outbox.call("run").ok().err()).isEmpty();
        assertThat(server.bodies()).isEqualTo(Driver.numbers(9));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 128})
    void noBitOfTheFilesHeaderStopsTheRecording(int bit) throws IOException {
        outbox.enqueue(url);
        byte[] sound = Files.readAllBytes(outbox.store.resolve(Folder.DATABASE));
        for (int offset = 15; offset < 72; offset++) {
            Files.write(outbox.store.resolve(Folder.DATABASE), sound);
            flip(Folder.DATABASE, offset, bit);

            assertThat(outbox.enqueue(url)).as("byte " + offset).isGreaterThan(1);
            assertThat(outbox.call("list", "--ids").ok().ids())
                    .as("byte " + offset)
                    .hasSize(2);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE store SET last_id = 1 << 62",
                "UPDATE kind SET last_id = 1 << 50",
                "UPDATE lane SET head = 2",
                "UPDATE lane SET stage = 'behind'",
                "DELETE FROM lane"
            })
    void aWrongNumberNeitherStopsTheRecordingNorStrandsTheQueue(String damage) {
        outbox.enqueueLines(Driver.numbers(2), url);
        Raw.execute(outbox.store, damage);

        assertThat(outbox.enqueue(url, "-d", "2")).isGreaterThan(2);
        outbox.call("run").ok();

        assertThat(server.bodies()).isEqualTo(Driver.numbers(3));
        outbox.call("status", "--check").expect(2);
    }

    @Test
    void aLargeStoreIsLookedOverOnceADay() {
        outbox.enqueueLines(Driver.numbers(5000), url, "--kind", "held");
        outbox.call("pause", "--kind", "held").ok();
        outbox.enqueue(url, "--kind", "api", "-d", "x");
        outbox.call("status").ok();
        Raw.execute(outbox.store, "DELETE FROM lane WHERE kind = 'api'");
        assertThat(outbox.call("run").err()).doesNotContain("damaged");

        outbox.clock.advance(Duration.ofHours(25));

        assertThat(outbox.call("run").err()).contains("damaged");
        assertThat(server.bodies()).containsExactly("x");
    }

    @Test
    void zerosOverTheEndOfTheLastButOneCommitAreNotTakenForATear() throws IOException {
        long size = enqueueAndDie(10);
        try (RandomAccessFile wal =
                new RandomAccessFile(outbox.store.resolve(Folder.WAL).toFile(), "rw")) {
            long frame = size - Schema.PAGE_SIZE - 24;
            do {
                frame -= Schema.PAGE_SIZE + 24;
                wal.seek(frame + 4);
            } while (wal.readInt() == 0);
            wal.seek(frame - frame % Schema.PAGE_SIZE);
            wal.write(new byte[Schema.PAGE_SIZE]);
        }

        assertThat(outbox.enqueue(url)).isGreaterThan(10);
        outbox.call("status", "--check").expect(2);
    }
}
