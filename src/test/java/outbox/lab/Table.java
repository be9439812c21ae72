package outbox.lab;

/** Prints the benchmark's rows. Each ratio is our figure over the other one. */
final class Table {
    private Table() {}

    static void head() {
        System.out.println("| Measure | outbox | Beside | Ratio |\n|---|---|---|---|");
    }

    static void times(String label, double ourSeconds, String peer, double theirSeconds) {
        row(label, "%.1f ms", ourSeconds * 1000, peer, theirSeconds * 1000);
    }

    static void rates(String label, double ours, String peer, double theirs) {
        row(label, "%,.1f/s", ours, peer, theirs);
    }

    /** {@code unit} is the format of one figure. */
    static void row(String label, String unit, double ours, String peer, double theirs) {
        System.out.printf(
                "| %s | %s | %s, %s | %.3f |%n",
                label, unit.formatted(ours), peer, unit.formatted(theirs), ours / theirs);
    }
}
