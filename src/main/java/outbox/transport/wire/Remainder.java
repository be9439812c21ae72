package outbox.transport.wire;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.HttpEntityWrapper;

/**
 * What has not yet left of a body when the server says yes. That server may still be reading, and closing the
 * connection would drop the rest.
 *
 * @param writing is done when no more will be written
 */
record Remainder(Exchange exchange, Future<?> writing) {
    private static final long PAUSE_NANOS = 100_000_000;

    /** The library closes the connection when the reply ends. Waiting any sooner would block a server that echoes. */
    void awaitAtEndOf(ClassicHttpResponse response) {
        HttpEntity entity = response.getEntity();
        if (entity == null || !entity.isStreaming()) {
            await();
            return;
        }
        response.setEntity(new HttpEntityWrapper(entity) {
            @Override
            public InputStream getContent() throws IOException {
                return awaitingAtEnd(super.getContent());
            }
        });
    }

    private InputStream awaitingAtEnd(InputStream reply) {
        return new FilterInputStream(reply) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = in.read(into, offset, length);
                if (count < 0) {
                    await();
                }
                return count;
            }
        };
    }

    private void await() {
        while (exchange.isMoving() && (!writing.isDone() || exchange.hasQueuedBytes())) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }
}
