package outbox.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class KeysTest {
    @Test
    void aGeneratedKeyIsAVersion4UuidThatLeadsBackToItsOperation() {
        Random random = new Random(7);
        for (int i = 0; i < 1000; i++) {
            long id = 1 + random.nextLong(1L << 39);
            String key = Keys.generate(id, random);
            assertThat(key)
                    .matches("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
                    .isNotEqualTo(Keys.generate(id, random));
            assertThat(Keys.idIn(key)).isEqualTo(id);
        }
    }
}
