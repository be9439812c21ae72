package outbox.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import outbox.body.Body;

class CheckpointTest {
    private static final int MIB = 1 << 20;

    @Test
    void aCheckpointOfTheLastReleaseKeepsItsProgressAndItsKey() {
        String rest = " 1048576 2 TUS 77 http://example.com/files/1";
        Checkpoint old = Checkpoint.parse(Body.of(rest).checksum() + rest);
        assertThat(old)
                .isEqualTo(new Checkpoint(
                        MIB, 2, 0, new Checkpoint.Ending(MIB, true, false), "TUS 77 http://example.com/files/1"));
    }

    @Test
    void aCheckpointOfTheLastReleaseIsNoSignThatTheLastReplyWasLost() {
        String rest = " 0 0 TUS 77 http://example.com/files/1";
        assertThat(Checkpoint.parse(Body.of(rest).checksum() + rest).mayAwaitLastReply(10))
                .isFalse();
    }

    @Test
    void everyFieldIsStoredAndADamagedCheckpointIsNone() {
        Checkpoint checkpoint = new Checkpoint(5, 4, 3, new Checkpoint.Ending(2, true, false), "S3 77 id etag");
        assertThat(Checkpoint.parse(checkpoint.text())).isEqualTo(checkpoint);
        assertThat(Checkpoint.parse(checkpoint.text().replace("true", "false"))).isEqualTo(Checkpoint.NONE);
    }
}
