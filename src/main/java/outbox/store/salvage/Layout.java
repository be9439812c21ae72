package outbox.store.salvage;

/** What a salvage must know of a format, beyond its script. */
public interface Layout {
    /**
     * The SQL that differs between formats.
     *
     * @param undelivered the id and kind of each undelivered operation
     * @param expected how many of those there should be, by the running counts
     * @param ids of all operations and receipts
     * @param deliveredIds of the receipts that are outside the table of operations
     * @param kindsKnowLastId the highest id is kept for each kind, and the store's own may be behind
     */
    record Queries(String undelivered, String expected, String ids, String deliveredIds, boolean kindsKnowLastId) {}

    int number();

    /** What says which table the row is of: the table's tag or, in a format without tags, its number of columns. */
    long markOf(RawRow row);

    Queries queries();

    /** That of format 2 and later. */
    static Layout tagged(int number) {
        return new Tagged(number);
    }

    /** Each row begins with a tag, and a receipt is a row of the table of operations. */
    record Tagged(int number) implements Layout {
        @Override
        public long markOf(RawRow row) {
            return row.tag();
        }

        @Override
        public Queries queries() {
            return new Queries(
                    "SELECT id, kind FROM operation WHERE NOT delivered",
                    "SELECT sum(waiting + parked) FROM kind",
                    "SELECT id FROM operation",
                    "SELECT 0",
                    /* kindsKnowLastId= */ true);
        }
    }
}
