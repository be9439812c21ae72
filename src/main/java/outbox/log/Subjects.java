package outbox.log;

import outbox.model.Destination;

/** Names for the things that can have a trouble that lasts. Each has at most one at a time. */
final class Subjects {
    static final String CONFIG = "config";
    static final String ANY_DESTINATION = "destination ";
    static final String ANY_SOURCE = "source ";
    static final String ANY_BACKLOG = "backlog ";
    static final String ANY_URL = "url ";

    private Subjects() {}

    static String of(Destination destination) {
        return ANY_DESTINATION + destination.origin() + " " + destination.kind();
    }

    static String source(String name) {
        return ANY_SOURCE + name;
    }

    static String backlog(String kind) {
        return ANY_BACKLOG + kind;
    }

    static String url(String kind) {
        return ANY_URL + kind;
    }
}
