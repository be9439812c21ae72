package outbox.cli.terminal;

import java.util.ArrayList;
import java.util.List;

/** Columns that line up. Widths only grow, so that rows can be printed a page at a time. */
public final class Table {
    private final Output out;
    private final int[] widths;
    private final List<String[]> rows = new ArrayList<>();

    public Table(Output out, String... headings) {
        this.out = out;
        widths = new int[headings.length];
        add(headings);
    }

    /** A row of one cell runs across the columns, under the row before it. */
    public void add(String... cells) {
        rows.add(cells);
        for (int i = 0; i < cells.length - 1; i++) {
            cells[i] = Terminal.fit(cells[i], out.isTerminal() ? out.columns() / 3 : Integer.MAX_VALUE);
            widths[i] = Math.max(widths[i], cells[i].length());
        }
    }

    public void print() {
        for (String[] cells : rows) {
            StringBuilder line = new StringBuilder(cells.length == 1 ? " ".repeat(widths[0] + 2) : "");
            for (int i = 0; i < cells.length; i++) {
                line.append(i == cells.length - 1 ? cells[i] : Terminal.pad(cells[i], widths[i] + 2));
            }
            out.line(Terminal.fit(
                    line.toString().stripTrailing(), out.isTerminal() ? out.columns() : Integer.MAX_VALUE));
        }
        rows.clear();
    }
}
