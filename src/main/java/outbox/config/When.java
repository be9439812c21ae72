package outbox.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The command that must exit 0 for a kind's operations to go. */
public record When(List<String> command) {
    /** Null if the kind may always go. */
    public static @Nullable When of(KindConfig kind) {
        return kind.features().get(When.class);
    }
}
