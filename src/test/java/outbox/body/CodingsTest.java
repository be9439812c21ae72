package outbox.body;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class CodingsTest {
    @Test
    void aZstdStreamThatLeadsTheDecoderOutOfBoundsIsBadData() {
        Body damaged = Body.of(Base64.getDecoder().decode("KLUv/SS0hQAASG9uZSBsaW5lCihSCO/lAQApMFg="));

        assertThatThrownBy(() -> Codings.decode(damaged.open(), "zstd").readAllBytes())
                .isInstanceOf(IOException.class)
                .hasMessageContaining("zstd");
    }
}
