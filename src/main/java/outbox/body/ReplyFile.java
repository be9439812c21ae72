package outbox.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import outbox.util.Limits;

/**
 * Where a {@code send} expects its reply, as it came. Whichever process makes the attempt fills the file, but never
 * creates it. The first byte stays zero until the reply is known to be the operation's last. Then come the length of a
 * preamble, the preamble, and the body.
 *
 * @param earlierHeads of the redirects that led to this attempt's reply
 */
public record ReplyFile(Path path, String earlierHeads) implements ReplySink {
    private static final int WHOLE = 1;
    private static final int CUT = 2;
    private static final int START = 1 + Integer.BYTES;

    public ReplyFile(Path path) {
        this(path, "");
    }

    /** What a sealed file holds; null for one that is not. */
    public static @Nullable RawReply read(Body file) {
        ByteBuffer start =
                ByteBuffer.wrap(file.slice(0, Math.min(START, file.length())).bytes());
        if (start.limit() < START || start.get(0) == 0) {
            return null;
        }
        long bodyAt = (long) START + start.getInt(1);
        String[] preamble = new String(file.slice(START, bodyAt).bytes(), ISO_8859_1).split("\n", 2);
        return new RawReply(preamble[0], preamble[1], file.slice(bodyAt, file.length()), start.get(0) == CUT);
    }

    @Override
    public OutputStream begin(String facts, String head) throws IOException {
        byte[] preamble = (facts + "\n" + earlierHeads + head).getBytes(ISO_8859_1);
        OutputStream out = Channels.newOutputStream(open().truncate(0));
        out.write(ByteBuffer.allocate(START + preamble.length)
                .put((byte) 0)
                .putInt(preamble.length)
                .put(preamble)
                .array());
        return out;
    }

    @Override
    public ReplyFile after(String head) {
        return new ReplyFile(path, earlierHeads + head);
    }

    @Override
    public boolean takesMore() {
        return path.toFile().getUsableSpace() > LEAST_FREE_BYTES;
    }

    /** {@code start} is for a caller who came after the attempt had begun, and null if the attempt had no reply. */
    public void seal(@Nullable Body start, boolean cut) {
        try (FileChannel channel = open()) {
            boolean late = channel.size() == 0;
            if (late || start == null) {
                try (OutputStream out = begin("", "")) {
                    requireNonNullElse(start, Body.EMPTY).writeTo(out);
                }
            }
            boolean lacks = cut || (late && start != null && start.length() >= Limits.REPLY_BYTES);
            channel.write(ByteBuffer.wrap(new byte[] {(byte) (lacks ? CUT : WHOLE)}), 0);
        } catch (IOException goneOrFull) {
            // Unsealed, it counts for nothing.
        }
    }

    private FileChannel open() throws IOException {
        return FileChannel.open(path, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    }
}
