package outbox.gateway;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.BlockStream;
import outbox.body.Body;
import outbox.body.Codings;
import outbox.request.Secrets;

/** Takes a kind's secrets out of a body of any size, a block at a time. */
final class Masking {
    private static final int BLOCK_BYTES = 256 << 10;

    /** So much of each block is looked at again with the next, so that no secret hides across the cut. */
    private static final int OVERLAP_BYTES = 32 << 10;

    private Masking() {}

    /** The body decoded and masked; null if it holds no secret, and so can go as it came. */
    static @Nullable Body ifSecretIsIn(Body body, String coding, List<String> secrets) {
        if (secrets.isEmpty() || body.length() == 0) {
            return null;
        }
        Body masked = search(body, coding, secrets);
        // Under a label that is wrong or unknown, a secret may be in the bytes as they are.
        return masked != null || coding.isEmpty() ? masked : search(body, "", secrets);
    }

    private static @Nullable Body search(Body body, String coding, List<String> secrets) {
        try (InputStream came = body.open();
                Masked masked = new Masked(Codings.decode(came, coding), secrets)) {
            long length = masked.transferTo(OutputStream.nullOutputStream());
            return masked.hasChanged ? new MaskedBody(body, coding, secrets, length) : null;
        } catch (IOException notInThatCoding) {
            return null;
        }
    }

    private record MaskedBody(Body body, String coding, List<String> secrets, long length) implements Body {
        @Override
        public InputStream open() {
            try {
                return new Masked(Codings.decode(body.open(), coding), secrets);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static final class Masked extends BlockStream {
        private final InputStream in;
        private final List<String> secrets;
        private byte[] heldBack = new byte[0];
        private boolean ended;
        private boolean hasChanged;

        Masked(InputStream in, List<String> secrets) {
            super(in);
            this.in = in;
            this.secrets = secrets;
        }

        @Override
        protected byte[] next() {
            byte[] ready = new byte[0];
            while (ready.length == 0 && !ended) {
                byte[] block = readBlock();
                byte[] clean = Secrets.scrub(block, secrets);
                hasChanged |= !Arrays.equals(block, clean);
                int cut = ended ? clean.length : Math.max(0, clean.length - OVERLAP_BYTES);
                ready = Arrays.copyOf(clean, cut);
                heldBack = Arrays.copyOfRange(clean, cut, clean.length);
            }
            return ready;
        }

        /** Where the coding breaks, the body ends for us as it would for the program. */
        private byte[] readBlock() {
            ByteArrayOutputStream block = new ByteArrayOutputStream();
            block.writeBytes(heldBack);
            byte[] piece = new byte[8192];
            try {
                while (!ended && block.size() < BLOCK_BYTES) {
                    int count = in.read(piece);
                    ended = count < 0;
                    block.write(piece, 0, Math.max(0, count));
                }
            } catch (IOException broken) {
                ended = true;
            }
            return block.toByteArray();
        }
    }
}
