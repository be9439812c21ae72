package outbox.store.migration;

import java.util.List;
import outbox.store.salvage.Layout;
import outbox.store.tables.Schema;

/** The chain of formats. A new format adds the class of the format that it replaces to {@link #OLD}. */
public final class Formats {
    /** In order, from format 1. */
    static final List<OldFormat> OLD = List.of(new Format1(), new Format2());

    private Formats() {}

    public static Layout layout(int number) {
        return number == Schema.FORMAT ? Layout.tagged(number) : old(number).layout();
    }

    static OldFormat old(int number) {
        return OLD.get(number - 1);
    }
}
