package outbox.follow;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Of a file and its {@code .gz} that lie side by side, chooses the one to read. If their bytes differ, both are read.
 */
final class Packing {
    private final Claims claims;
    private final Comparisons bytes;
    private final Map<Path, Sighting> byPath = new HashMap<>();

    /** No file may have been claimed yet. */
    Packing(Claims claims, Comparisons bytes) {
        this.claims = claims;
        this.bytes = bytes;
        claims.free().forEach(file -> byPath.put(file.path(), file));
    }

    /**
     * The rotated files that have less than their new {@code .gz}. A power cut leaves such a pair if the {@code .gz}
     * was synced and the file was not.
     */
    List<Sighting> cutShort(List<Bookmark> known) {
        List<Sighting> found = new ArrayList<>();
        for (Sighting packed : claims.free().toList()) {
            Sighting plain = plainBeside(packed);
            if (plain == null || !claims.isRotated(plain)) {
                continue;
            }
            // A .gz that an earlier look saw may be an older generation that begins with the same lines.
            boolean isNew = known.stream().map(Bookmark::file).noneMatch(packed::hasSizeAndTimeOf);
            if (isNew && !bytes.isBeingPacked(plain, packed) && bytes.hasAllTheDataOf(packed, plain)) {
                found.add(plain);
            }
        }
        return found;
    }

    /** The free compressed files that are still being made, or whose originals are yet to be deleted. */
    List<Sighting> inTheMaking() {
        List<Sighting> found = new ArrayList<>();
        for (Sighting packed : claims.free().toList()) {
            Sighting plain = plainBeside(packed);
            if (plain != null && bytes.isBeingPacked(plain, packed)) {
                found.add(packed);
            }
        }
        return found;
    }

    private @Nullable Sighting plainBeside(Sighting file) {
        return file.isCompressed() ? byPath.get(file.unpackedPath()) : null;
    }
}
