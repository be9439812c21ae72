package outbox.lab;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbered events from one producer, which must reach the server once each and in order. */
final class Series {
    private static final Pattern NUMBER = Pattern.compile("\"n\":(\\d+)");

    private final String name;
    private long produced;
    private long arrived;
    private String fault = "";

    Series(String name) {
        this.name = name;
    }

    synchronized String next() {
        return "{\"n\":" + ++produced + "}";
    }

    /** A body may hold several events. */
    synchronized void receive(String body) {
        Matcher events = NUMBER.matcher(body);
        while (events.find()) {
            long number = Long.parseLong(events.group(1));
            if (number != ++arrived && fault.isEmpty()) {
                fault = "event " + number + " came in the place of " + arrived;
            }
        }
    }

    synchronized long arrived() {
        return arrived;
    }

    synchronized long onTheWay() {
        return produced - arrived;
    }

    synchronized void checkOrder() {
        if (!fault.isEmpty()) {
            throw new AssertionError(name + ": " + fault);
        }
    }

    /** Once the producer has stopped and the queue is empty. */
    synchronized void checkComplete() {
        checkOrder();
        if (produced == 0 || arrived != produced) {
            throw new AssertionError(name + ": " + arrived + " of " + produced + " arrived");
        }
    }
}
