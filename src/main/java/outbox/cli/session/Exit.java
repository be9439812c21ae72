package outbox.cli.session;

import outbox.util.Failure;

/** Exit codes, after sysexits.h. */
public final class Exit {
    public static final int OK = 0;
    public static final int PARKED = 1;
    public static final int USAGE = 64;
    public static final int DATA = 65;
    public static final int MISSING = 66;
    public static final int BUG = 70;
    public static final int STORE = 74;
    public static final int WAITING = 75;
    public static final int PAUSED = 77;
    public static final int CONFIG = 78;

    private Exit() {}

    public static int of(Failure.Type type) {
        return switch (type) {
            case USAGE -> USAGE;
            case DATA, BAD_URL, BAD_SCHEME, TOO_LARGE, CONFLICT -> DATA;
            case MISSING -> MISSING;
            case FULL, STORE -> STORE;
            case PAUSED -> PAUSED;
            case CONFIG -> CONFIG;
        };
    }
}
