package outbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.store.files.BodyFiles;

/** Saves real files in a folder. It has only a few names, and uses each again once its file has gone. */
final class Camera implements AutoCloseable {
    /** Large enough to be a file in the store too. */
    private static final int LARGE = BodyFiles.INLINE_BYTES + 2000;

    private static final int NAMES = 6;

    /** A file that is half written, and open. It is written under another name, or under its own. */
    private record Shot(Path path, Path writtenAs, String text, OutputStream out) {}

    final Path folder;

    private final World world;
    private final FileTimes times;
    private final InputLedger ledger;
    private @Nullable Shot shot;

    Camera(World world, Path folder, FileTimes times, InputLedger ledger) throws IOException {
        this.world = world;
        this.times = times;
        this.ledger = ledger;
        this.folder = folder;
        Files.createDirectories(folder.resolve("day 2"));
    }

    void act() throws IOException {
        for (int files = world.between(1, 2); files > 0; files--) {
            finish();
            begin();
        }
        if (!world.oneIn(3)) {
            finish();
        }
    }

    /** Ends the file that is under way. */
    void finish() throws IOException {
        if (shot == null) {
            return;
        }
        shot.out.write(shot.text.substring(shot.text.length() / 2).getBytes(UTF_8));
        shot.out.close();
        times.touch(shot.writtenAs);
        boolean isRenamed = !shot.writtenAs.equals(shot.path);
        if (isRenamed) {
            times.touchFolderOf(Files.move(shot.writtenAs, shot.path));
        }
        ledger.fileIsWhole(shot.path, shot.text, isRenamed);
        shot = null;
    }

    @Override
    public void close() throws IOException {
        if (shot != null) {
            shot.out.close();
        }
    }

    private void begin() throws IOException {
        String name = world.anyOf(List.of("", "day 2/")) + "IMG_" + world.between(1, NAMES) + ".jpg";
        Path path = folder.resolve(name);
        if (Files.exists(path)) {
            return;
        }
        Path writtenAs = world.oneIn(3) ? path : folder.resolve(name + ".part");
        String text = ledger.newText(world.anyOf(List.of(0, 500, 9000, LARGE)));
        shot = new Shot(path, writtenAs, text, Files.newOutputStream(writtenAs));
        shot.out.write(text.substring(0, text.length() / 2).getBytes(UTF_8));
        times.touch(writtenAs);
        times.touchFolderOf(writtenAs);
    }
}
