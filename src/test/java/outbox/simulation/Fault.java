package outbox.simulation;

import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import outbox.model.Outcome;
import outbox.store.Store;
import outbox.store.tables.Feature;
import outbox.transport.Request;

/**
 * A way to make the product misbehave from outside. It works only at boundaries that outlast a refactoring: the config,
 * the transport, the list of features, the store's format and the text of an export. Each method is one of those, and
 * by default leaves it alone.
 */
interface Fault {
    Fault NONE = new Fault() {};

    default String config(String toml) {
        return toml;
    }

    /** The key that the server sees. */
    default String key(Request request) {
        return request.key();
    }

    /** The outcome that the runner is told. */
    default Outcome outcome(Outcome real) {
        return real;
    }

    default List<Feature> features(List<Feature> all) {
        return all;
    }

    /** Called for each connection. */
    default void plantIn(Store store) {}

    default String export(String lines) {
        return lines;
    }

    static Fault inConfig(UnaryOperator<String> lie) {
        return new Fault() {
            @Override
            public String config(String toml) {
                return lie.apply(toml);
            }
        };
    }

    static Fault inKeys(Function<Request, String> lie) {
        return new Fault() {
            @Override
            public String key(Request request) {
                return lie.apply(request);
            }
        };
    }

    static Fault inOutcomes(UnaryOperator<Outcome> lie) {
        return new Fault() {
            @Override
            public Outcome outcome(Outcome real) {
                return lie.apply(real);
            }
        };
    }

    static Fault inExport(UnaryOperator<String> lie) {
        return new Fault() {
            @Override
            public String export(String lines) {
                return lie.apply(lines);
            }
        };
    }

    static Fault without(Class<? extends Feature> missing) {
        return new Fault() {
            @Override
            public List<Feature> features(List<Feature> all) {
                return all.stream()
                        .filter(feature -> !missing.isInstance(feature))
                        .toList();
            }
        };
    }

    /** Runs {@code statement} after each row that is written to the table, as a trigger. */
    static Fault afterWriteTo(String table, String statement) {
        String triggers = """
                CREATE TEMP TRIGGER after_insert AFTER INSERT ON %1$s BEGIN %2$s; END;
                CREATE TEMP TRIGGER after_update AFTER UPDATE ON %1$s BEGIN %2$s; END;
                """.formatted(table, statement);
        return new Fault() {
            @Override
            public void plantIn(Store store) {
                store.write(transaction -> {
                    transaction.sql.script(triggers);
                    return true;
                });
            }
        };
    }
}
