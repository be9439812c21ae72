package outbox.transport.wire;

import outbox.transport.NotSent;

/** Makes the calls of one attempt. */
@FunctionalInterface
public interface Caller {
    Answer call(Call call) throws NotSent;
}
