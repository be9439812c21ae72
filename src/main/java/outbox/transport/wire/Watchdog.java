package outbox.transport.wire;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import outbox.util.Threads;

/** Ends the exchanges that overrun. Socket timeouts would not: they bound neither a write nor a dripping reply. */
final class Watchdog {
    private static final long TICK_NANOS = 25_000_000;

    private final Set<Exchange> watched = ConcurrentHashMap.newKeySet();
    private final Thread thread;
    private volatile boolean asleep;
    private volatile boolean aborted;

    Watchdog() {
        thread = Threads.start("watchdog", this::patrol);
    }

    void watch(Exchange exchange) {
        watched.add(exchange);
        if (aborted) {
            exchange.abort();
        }
        if (asleep) {
            LockSupport.unpark(thread);
        }
    }

    void release(Exchange exchange) {
        watched.remove(exchange);
    }

    boolean isAborted() {
        return aborted;
    }

    /** Ends every exchange, and any that begins later. That leaves nothing to watch, so the thread ends too. */
    void abort() {
        aborted = true;
        watched.forEach(Exchange::abort);
        LockSupport.unpark(thread);
    }

    private void patrol() {
        while (!aborted) {
            asleep = true;
            if (watched.isEmpty() && !aborted) {
                LockSupport.park();
            }
            asleep = false;
            LockSupport.parkNanos(TICK_NANOS);
            watched.forEach(Exchange::cancelIfLate);
        }
    }
}
