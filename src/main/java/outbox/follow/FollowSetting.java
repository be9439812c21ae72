package outbox.follow;

import java.nio.file.Path;
import outbox.source.PathSetting;

/**
 * What {@code follow} says.
 *
 * @param pattern an absolute path, any of whose names may be a glob
 * @param header each file's first line is skipped
 */
record FollowSetting(Path pattern, boolean header) implements PathSetting {
    @Override
    public Path reads() {
        return pattern;
    }
}
