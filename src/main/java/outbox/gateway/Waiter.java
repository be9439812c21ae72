package outbox.gateway;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import outbox.model.Outcome;

/** A program that waits for the reply to its write. */
final class Waiter implements AutoCloseable {
    private final HeldReply held;
    private final Consumer<Waiter> onClose;
    private final Semaphore news = new Semaphore(0);
    private volatile long id;
    private volatile boolean delivered;
    private volatile boolean over;

    Waiter(HeldReply held, Consumer<Waiter> onClose) {
        this.held = held;
        this.onClose = onClose;
    }

    void awaitOperation(long operationId) {
        id = operationId;
    }

    /** Zero until the write is being stored. */
    long id() {
        return id;
    }

    HeldReply held() {
        return held;
    }

    boolean isDelivered() {
        return delivered;
    }

    boolean isOver() {
        return over;
    }

    void noteDelivery() {
        // After an attempt that failed, the reply that is held is not that of the delivery.
        delivered = !over;
        end();
    }

    /** An attempt has been settled. After a success comes the delivery, or else the next piece of an upload. */
    void noteAttempt() {
        Outcome outcome = held.outcome();
        if (outcome == null || outcome.type() != Outcome.Type.DONE) {
            end();
        }
    }

    void end() {
        over = true;
        wake();
    }

    void wake() {
        news.release();
    }

    /** Until there is news, or for {@code most}. */
    void sleep(Duration most) {
        try {
            if (news.tryAcquire(most.toNanos(), TimeUnit.NANOSECONDS)) {
                news.drainPermits();
            }
        } catch (InterruptedException e) {
            over = true;
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        onClose.accept(this);
        held.close();
    }
}
