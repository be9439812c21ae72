package outbox.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The candidates of one folder. They are in a sorted list, since a map would take half as much memory again. */
final class KnownFiles {
    private final List<Candidate> files = new ArrayList<>();

    /** Any beyond this many have been added since the listing began. */
    private int sorted;

    void beginListing() {
        files.removeIf(file -> file.isForgotten);
        files.sort((one, other) -> Arrays.compareUnsigned(one.name, other.name));
        sorted = files.size();
    }

    /** As of the start of the listing. */
    boolean has(String name) {
        byte[] wanted = name.getBytes(UTF_8);
        int low = 0;
        int high = sorted - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = Arrays.compareUnsigned(files.get(middle).name, wanted);
            if (order == 0) {
                return true;
            }
            if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return false;
    }

    void add(Candidate file) {
        files.add(file);
    }

    void forgetAll() {
        files.forEach(file -> file.isForgotten = true);
    }
}
