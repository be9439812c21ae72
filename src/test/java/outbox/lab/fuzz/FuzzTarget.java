package outbox.lab.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import outbox.body.Body;
import outbox.util.Failure;

/**
 * One parser, and what must hold for any input to it. Whatever its check throws is a finding. The target of a parser
 * that is private to its package lies in that package, in a class whose name ends in Fuzz.
 *
 * @param examples sound inputs, from which the fuzzer sets out
 */
public record FuzzTarget(String name, Setup setup, List<Body> examples) {
    public interface Check {
        void accept(byte[] input) throws Exception;
    }

    public interface TextCheck {
        void accept(String input) throws Exception;
    }

    public interface Setup {
        /** {@code scratch} is an empty folder. */
        Check in(Path scratch) throws Exception;
    }

    public static FuzzTarget ofBytes(String name, Check check, List<Body> examples) {
        return new FuzzTarget(name, scratch -> check, examples);
    }

    public static FuzzTarget ofText(String name, TextCheck check, String... examples) {
        return ofBytes(name, input -> check.accept(new String(input, UTF_8)), texts(examples));
    }

    public static List<Body> texts(String... examples) {
        return Stream.of(examples).map(Body::of).toList();
    }

    /** Each may refuse its input, but only by the product's own failure, and with a reason. */
    public static void refusesCleanly(Runnable... parsers) {
        for (Runnable parser : parsers) {
            try {
                parser.run();
            } catch (Failure refusal) {
                assertThat(refusal.sentence()).isNotBlank();
            }
        }
    }
}
