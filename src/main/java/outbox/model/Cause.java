package outbox.model;

import outbox.util.Labels;

/** Why an attempt got no reply. It is set where the failure is first seen, and never worked out from a message. */
public enum Cause {
    /** The server's name did not resolve. */
    DNS,
    /** The proxy's name did not resolve. */
    PROXY_DNS,
    /** The connection was refused, or there is no route. */
    CONNECT,
    /** The proxy answered in the server's place. */
    PROXY,
    /** One side did not accept the other's certificate. */
    CERTIFICATE,
    /** TLS failed for any other reason. */
    TLS,
    TIMEOUT,
    /** The runner stopped during the attempt. */
    STOPPED,
    /** The server closed the connection without a word. */
    EMPTY_REPLY,
    NOT_HTTP,
    /** Anything else, such as a connection that broke or a secret that could not be read. */
    OTHER;

    /** {@link #OTHER} for a label that is empty or damaged. */
    public static Cause ofLabel(String label) {
        for (Cause cause : values()) {
            if (Labels.of(cause).equals(label)) {
                return cause;
            }
        }
        return OTHER;
    }
}
