package outbox.cli;

import outbox.util.Failure;

/** Exit codes, after sysexits.h. */
final class Exit {
    static final int OK = 0;
    static final int PARKED = 1;
    static final int USAGE = 64;
    static final int DATA = 65;
    static final int MISSING = 66;
    static final int BUG = 70;
    static final int STORE = 74;
    static final int WAITING = 75;
    static final int PAUSED = 77;
    static final int CONFIG = 78;

    private Exit() {}

    static int of(Failure.Type type) {
        return switch (type) {
            case USAGE -> USAGE;
            case DATA, TOO_LARGE, CONFLICT -> DATA;
            case MISSING -> MISSING;
            case FULL, STORE -> STORE;
            case PAUSED -> PAUSED;
            case CONFIG -> CONFIG;
        };
    }
}
