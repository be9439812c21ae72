package outbox.body;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** The ways to make a {@link Body} from bytes and from other bodies. */
final class Bodies {
    private Bodies() {}

    static final class InMemory implements Body {
        private final byte[] bytes;

        InMemory(byte[] bytes) {
            this.bytes = bytes;
        }

        @Override
        public long length() {
            return bytes.length;
        }

        @Override
        public InputStream open() {
            return new ByteArrayInputStream(bytes);
        }

        @Override
        public byte[] bytes() {
            return bytes;
        }

        @Override
        public void writeTo(OutputStream out) throws IOException {
            out.write(bytes);
        }

        @Override
        public Body slice(long from, long to) {
            return new InMemory(Arrays.copyOfRange(bytes, (int) from, (int) to));
        }

        @Override
        public void scan(Consumer<ByteBuffer> reader) {
            reader.accept(ByteBuffer.wrap(bytes));
        }

        @Override
        public long checksum() {
            CRC32C sum = new CRC32C();
            sum.update(bytes);
            return sum.getValue();
        }
    }

    record Joined(List<Body> parts) implements Body {
        @Override
        public long length() {
            long total = 0;
            for (Body part : parts) {
                total += part.length();
            }
            return total;
        }

        @Override
        @SuppressWarnings("JdkObsolete") // what SequenceInputStream takes
        public InputStream open() {
            // One at a time, since each may hold a file open.
            Iterator<Body> rest = parts.iterator();
            return new SequenceInputStream(new Enumeration<InputStream>() {
                @Override
                public boolean hasMoreElements() {
                    return rest.hasNext();
                }

                @Override
                public InputStream nextElement() {
                    return rest.next().open();
                }
            });
        }

        @Override
        public void writeTo(OutputStream out) throws IOException {
            for (Body part : parts) {
                part.writeTo(out);
            }
        }
    }

    record Slice(Body whole, long from, long to) implements Body {
        @Override
        public long length() {
            return to - from;
        }

        @Override
        public InputStream open() {
            InputStream in = whole.open();
            return new BlockStream(in) {
                private long position;

                @Override
                protected byte[] next() throws IOException {
                    if (position < from) {
                        in.skipNBytes(from);
                        position = from;
                    }
                    byte[] block = in.readNBytes((int) Math.min(to - position, 1 << 16));
                    position += block.length;
                    return block;
                }
            };
        }
    }
}
