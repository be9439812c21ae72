package outbox.config;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import outbox.util.Failure;
import outbox.util.Sizes;

/** How many bytes may cross the wire in each day or month of the calendar in UTC. */
public record Budget(long bytes, boolean monthly) {
    public static Budget parse(String text) {
        String[] parts = text.replace(" ", "").split("/", -1);
        if (parts.length != 2 || !(parts[1].equals("month") || parts[1].equals("day"))) {
            throw Failure.data("\"" + text + "\" is not a budget; write \"500MiB/month\" or \"20MB/day\"");
        }
        return new Budget(Sizes.parse(parts[0]), parts[1].equals("month"));
    }

    /** The number of the day or month, counted from 1970. */
    public long period(Instant time) {
        LocalDate day = LocalDate.ofInstant(time, ZoneOffset.UTC);
        return monthly ? 12L * (day.getYear() - 1970) + day.getMonthValue() - 1 : day.toEpochDay();
    }

    public Instant start(long period) {
        return (monthly ? LocalDate.EPOCH.plusMonths(period) : LocalDate.ofEpochDay(period))
                .atStartOfDay()
                .toInstant(ZoneOffset.UTC);
    }

    public String text() {
        return Sizes.format(bytes) + (monthly ? " a month" : " a day");
    }
}
