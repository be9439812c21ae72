package outbox.simulation;

import java.nio.file.Path;
import outbox.support.Raw;

/** Bugs to plant, so as to show that the simulation would find them. Each does to the store what that bug would. */
enum Sabotage {
    NONE(""),
    NEW_KEY_PER_ATTEMPT("UPDATE batch SET key = 'other-' || id || '-' || attempts WHERE attempts > 0"),
    NO_LEASE_WAIT("UPDATE lane SET lease_until = 1 WHERE claimed IS NOT NULL"),
    LANE_OVERTAKEN("""
            UPDATE lane SET (head, origin) = (SELECT id, origin FROM operation o
                WHERE o.kind = lane.kind AND o.grp = lane.grp AND NOT parked AND NOT delivered
                AND id = coalesce(batch, id) ORDER BY id DESC LIMIT 1)
            WHERE stage = 'free'
            """);

    private final String sql;

    Sabotage(String sql) {
        this.sql = sql;
    }

    /** Called whenever a runner is about to start. */
    void plant(Path store) {
        if (this != NONE) {
            Raw.execute(store, sql);
        }
    }
}
