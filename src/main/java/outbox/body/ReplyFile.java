package outbox.body;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import outbox.util.Limits;

/**
 * Where a {@code send} expects its reply, as it came. Whichever process makes the attempt fills the file, but never
 * creates it. The first byte stays zero until the reply is known to be the operation's last.
 */
public record ReplyFile(Path path) {
    public static final int WHOLE = 1;
    public static final int CUT = 2;

    /** An endless reply must not take the queue's last room. */
    private static final long LEAST_FREE_BYTES = 16 << 20;

    /** Empties the file, for the reply to a new attempt. */
    public OutputStream begin() throws IOException {
        return Channels.newOutputStream(open().truncate(0).position(1));
    }

    /** Whether the caller is still there, and the disk has room for more. */
    public boolean takesMore() {
        return path.toFile().getUsableSpace() > LEAST_FREE_BYTES;
    }

    /** {@code start} is for a caller who came after the attempt had begun. */
    public void seal(Body start, boolean cut) {
        try (FileChannel channel = open()) {
            boolean late = channel.size() == 0;
            if (late || start.length() == 0) {
                start.writeTo(Channels.newOutputStream(channel.truncate(0).position(1)));
            }
            boolean lacks = cut || (late && start.length() >= Limits.REPLY_BYTES);
            channel.write(ByteBuffer.wrap(new byte[] {(byte) (lacks ? CUT : WHOLE)}), 0);
        } catch (IOException goneOrFull) {
            // Unsealed, it counts for nothing.
        }
    }

    private FileChannel open() throws IOException {
        return FileChannel.open(path, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    }
}
