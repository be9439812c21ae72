package outbox.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class GlobTest {
    @Test
    void aNameWithSoManyStarsThatMatchingCouldTakeForEverIsRefused() {
        assertThat(new Glob(Path.of("*-*-*-*-*-*.log")).matches(Path.of("a-b-c-d-e-f.log")))
                .isTrue();
        assertThatThrownBy(() -> new Glob(Path.of("*".repeat(7)))).hasMessageContaining("more than 6 stars");
    }
}
