package outbox.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class AttemptTest {
    @Test
    void aLineWhoseTimeIsDamagedIsPassedOver() {
        assertThat(Attempt.parse("99999999999999999999\tretry\t500\n7\tdone\t200"))
                .containsExactly(new Attempt(Instant.ofEpochMilli(7), "done", "200"));
    }
}
